// One attempt at a task, on an executor: the engine's own map task or reduce task.
#include <fmt/format.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "engine/map/map_task.h"
#include "engine/reduce/reduce_task.h"
#include "engine/shuffle/merger.h"
#include "frontend/spark/blocks.h"
#include "frontend/spark/spark.h"

namespace splitmr::spark {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t least_memory = 32 << 20;

// `use` is R_OK or W_OK.
void require(const std::string& path, int use, std::string_view way_out) {
  if (is_uri(path) || access(path.c_str(), use) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("an executor cannot {} {}: {}. {}", use == R_OK ? "read" : "write in",
                          printable(path), cause, way_out));
}

std::string name_of(const Attempt& attempt) { return fmt::format("attempt-{}", attempt.id); }

// The step as this attempt is to run it, with no splits yet.
JobPlan plan_attempt(Command command, const Job& job, const Attempt& attempt) {
  if (job.samples > 0) command.failing.clear();
  const Steps steps = steps_of(command);
  JobPlan plan{steps.all.at(job.step), Plan({}, steps.all.at(job.step).sizes)};
  if (steps.all.size() > 1) plan.index = job.step;
  plan.notices.clear();
  plan.is_classic = true;
  plan.only_attempt = attempt.number;
  plan.maps_elsewhere = job.maps;

  Resources& resources = plan.resources;
  resources.threads = 1;
  if (resources.memory == 0) {
    const std::uint64_t for_all = attempt.memory != 0 ? attempt.memory : Machine::here().memory / 4;
    resources.memory = std::max(for_all / attempt.slots, least_memory);
  }
  if (resources.temp_dir.empty() || is_uri(resources.temp_dir))
    resources.temp_dir = attempt.scratch;

  // A folder at a URI is written here first.
  const bool is_uploaded = is_uri(job.shared_folder);
  require(job.shared_folder, W_OK,
          "Make OUTPUT a URI, or put it where the executors' user may write. If it is - or -o "
          "FILE, add --temp-dir URI.");
  plan.output = {
      .path = join_path(is_uploaded ? attempt.scratch : job.shared_folder, name_of(attempt)),
      .format = plan.output.format,
      .codec = job.codec,
      .sync = plan.output.sync && !is_uploaded,
      .is_attempt = true,
      .replaced_path = job.output,
      .header = job.header};
  return plan;
}

// Throws if a file has changed since the driver listed it. This host may number inodes differently,
// so `input` takes this host's numbers.
void check_against_listing(InputFile& input) {
  const File file = File::open(input.path);
  const FileStatus now = status_of(file);
  // check_unchanged() cannot afford to sample such a file, so it may not even grow.
  if (!file.system().has_cheap_calls() && (now.size != input.size || now.times != input.times))
    throw_changed(input, "changed");
  input.device = now.device;
  input.inode = now.inode;
  input.times.born = now.times.born;
  check_unchanged(input, file);
  input.times = now.times;
}

InputFile find(InputFile file, const Job& job) {
  if (!is_uri(file.path) && !job.folder.empty())
    file.path = (fs::path(job.folder) / file.path).lexically_normal();
  require(file.path, R_OK, "Give a URI, or put it on a shared file system.");
  check_against_listing(file);
  return file;
}

void add_splits(const std::vector<OrderedSplit>& splits, const Job& job, JobPlan& plan) {
  Listing listing;
  std::map<std::string, std::shared_ptr<const InputFile>> archives;
  for (const OrderedSplit& split : splits) {
    for (const OrderedChunk& chunk : split.chunks) {
      listing.files.push_back(chunk.archive ? chunk.file : find(chunk.file, job));
      if (!chunk.archive) continue;
      std::shared_ptr<const InputFile>& archive = archives[chunk.archive->path];
      if (!archive) archive = std::make_shared<InputFile>(find(*chunk.archive, job));
      listing.files.back().archive = archive;
    }
  }
  plan.splits = Plan(std::move(listing), plan.sizes);
  plan.maps_elsewhere -= splits.size();
  for (auto file = plan.splits.files().begin(); const OrderedSplit& split : splits) {
    std::vector<Chunk> chunks;
    chunks.reserve(split.chunks.size());
    for (const OrderedChunk& chunk : split.chunks)
      chunks.push_back({&*file++, chunk.start, chunk.length, chunk.is_first});
    plan.splits.add(chunks);
  }
}

// Maps every Nth small slice, and returns N.
std::uint64_t map_a_sample(JobRun& run, const std::vector<OrderedSplit>& splits, MapTask& task) {
  const Slices slices(run.plan, run.plan.traits.can_slice_map ? 16 << 10 : 0);
  const std::uint64_t every = std::clamp<std::uint64_t>(slices.size() / 64, 1, 64);
  for (std::uint64_t index = every / 2; index < slices.size(); index += every) {
    Slice slice = slices[index];
    slice.task = splits[slice.split_index].task;
    task.map(slice, 0);
  }
  return every;
}

void map(JobRun& run, const std::vector<OrderedSplit>& splits, Shuffle& shuffle, Link& link,
         Report& report) {
  const Job& job = link.job;
  RunBuilder runs(shuffle, 0);
  std::optional<MapTask> task(std::in_place, run, 0, runs, nullptr);
  const std::uint64_t weight = job.samples > 0 ? map_a_sample(run, splits, *task) : 0;
  for (std::uint64_t i = 0; job.samples == 0 && i < splits.size(); ++i) {
    const auto& [number, place, part_number, chunks] = splits[i];
    task->map({.task = number,
               .split_index = i,
               .place = place,
               .next_place = place + 1,
               .part_number = part_number},
              0);
  }
  task.reset();  // Its tables' memory goes back before the last sort takes more.
  runs.seal();
  for (const InputFile& file : run.plan.splits.files()) {
    if (InputFile stored = file.archive ? *file.archive : file; is_uri(stored.path))
      check_against_listing(stored);
  }

  if (job.samples > 0) {
    shuffle.merge_passes();
    report.samples = sample_keys(shuffle, *run.plan.program, job.samples, weight, report.partition);
  } else {
    send_blocks(shuffle, run.plan.reduces, job.cuts, link);
    report.shuffle_stored_bytes = shuffle.bytes();
  }
}

void reduce(JobRun& run, std::uint32_t partition, Shuffle& shuffle, Link& link) {
  receive_blocks(shuffle, link);
  shuffle.merge_passes();
  Shuffle ranking = make_ranking(run);
  ReduceTask task(run, 0, ranking);
  Merger records(segments_of(shuffle.runs()), shuffle.sizes().merge_buffers,
                 shuffle.partition_bytes(), run.threads.stop());
  task.reduce({.part = partition}, true, shuffle.bytes(),
              [&]() -> SortedRecords& { return records; });
  task.finish();
  if (run.plan.top) write_ranking(run, ranking);
}

// The driver must move files out of these folders, and may be another user.
void open_like_parent(const fs::path& folder) {
  fs::permissions(folder, fs::status(folder.parent_path()).permissions(), fs::perm_options::add);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory()) open_like_parent(entry);
  }
}

}  // namespace

void run_task(const Command& command, const RunControl& control) {
  Link& link = Link::get();
  register_uri_file_system(link);
  const Job& job = link.job;
  const Attempt& attempt = link.attempt.value();
  Report report{attempt.splits.empty(), attempt.partition, attempt.number};
  JobPlan plan = plan_attempt(command, job, attempt);
  std::vector<OrderedSplit> splits;
  for (Message list(attempt.splits); list.has_more();) splits.push_back(list.take<OrderedSplit>());
  add_splits(splits, job, plan);

  JobRun run(plan, control);
  Shuffle shuffle = run.make_shuffle(plan.traits.partitions_by_range ? 1 : plan.reduces);
  run.begin_tasks();
  report.is_reduce ? reduce(run, attempt.partition, shuffle, link)
                   : map(run, splits, shuffle, link, report);
  plan.program->end_tasks();

  for (const std::string& path : run.commit()) report.parts.emplace_back(last_name(path));
  if (!names_in(plan.output.path).empty()) {
    report.folder = join_path(job.shared_folder, name_of(attempt));
    if (is_uri(report.folder))
      link.ask_of_file({"write", report.folder}, "upload", report.folder, plan.output.path);
  }
  if (!is_uri(job.shared_folder)) open_like_parent(plan.output.path);
  for (auto& [name, value] : run.result().counters.all()) report.counters.emplace_back(name, value);
  report.shuffle_bytes = run.result().shuffle_bytes;
  link.send(Message::of("report", report));
}

}  // namespace splitmr::spark
