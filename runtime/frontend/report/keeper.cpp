#include "frontend/report/keeper.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "frontend/report/report.h"

namespace splitmr {
namespace {

constexpr std::uint64_t most_maps = 100'000;  // Each map writes up to three files.
const char* const incomplete = "_INCOMPLETE";
const char* const split_list = "splits.txt";

bool is_kept_name(std::string_view name) {
  if (name == incomplete || name == split_list) return true;
  const std::size_t first = name.find('-');
  const std::size_t second = name.find_first_not_of("0123456789", first + 1);
  if (second == std::string_view::npos || second < first + 6) return false;
  const std::string_view kind = name.substr(0, first);
  const std::string_view stage = name.substr(second);
  return (kind == "map" || kind == "reduce") &&
         (stage == "-input.txt" || stage == "-output.txt" || stage == "-combined.txt");
}

void remove_kept_files(const std::string& folder) {
  for (const std::string& name : names_in(folder)) {
    if (is_kept_name(name)) unlink(join_path(folder, name).c_str());
  }
}

}  // namespace

Keeper::Keeper(std::string_view folder, const std::stop_token& stop)
    : folder_(without_slashes(folder)), stop_(stop), on_stop_(stop, [this] { abandon(); }) {}

void Keeper::planned(const JobPlan& plan) {
  if (plan.splits.maps() > most_maps) {
    throw UsageError(fmt::format(
        "--keep writes files for each map, and takes at most {}; this job has {}. Use larger "
        "splits, or --explain for samples.",
        with_commas(most_maps), count_of(plan.splits.maps(), "map")));
  }
  check_can_create(folder_);
  {
    const std::lock_guard lock(mutex_);
    if (stop_.stop_requested()) throw Cancelled();
    if (link_status_of(folder_)) {
      take_failed_run(plan.splits);
    } else {
      if (mkdir(folder_.c_str(), 0777) != 0) throw_system_error("create", folder_);
      lock_ = File::open(folder_);
      flock(lock_.descriptor(), LOCK_EX);
    }
    is_ours_ = true;
  }
  write(incomplete, "", O_TRUNC);
}

// The folder itself stays, and so keeps its mode and group.
void Keeper::take_failed_run(const Plan& plan) {
  const auto is_replaceable = [&](const std::string& name) {
    const std::optional<FileStatus> file = link_status_of(join_path(folder_, name));
    return is_kept_name(name) && file && file->kind == FileStatus::Kind::file &&
           !is_input(*file, plan);
  };
  const std::string marker = join_path(folder_, incomplete);
  if (link_status_of(folder_).value_or(FileStatus()).kind == FileStatus::Kind::folder) {
    lock_ = File::open(folder_);
  }
  if (!lock_.is_open() || flock(lock_.descriptor(), LOCK_EX | LOCK_NB) != 0 || !status_of(marker) ||
      !std::ranges::all_of(names_in(folder_), is_replaceable)) {
    throw Error(fmt::format("--keep {} exists already. Name a new folder.", printable(folder_)));
  }
  check_is_ours_to_replace(folder_);
  for (const std::string& name : names_in(folder_))
    check_is_ours_to_replace(join_path(folder_, name));
  access_ = Access::of_files_in(folder_);
  remove_kept_files(folder_);
}

// A file is open only while it is written, so any number of tasks take one descriptor.
void Keeper::write(const std::string& name, std::string_view text, int mode) {
  const std::lock_guard lock(mutex_);
  if (!is_ours_) throw Cancelled();
  File file = create_file(join_path(folder_, name), join_path(folder_, name), mode, access_);
  file.write(text);
  file.close();
}

void Keeper::flush(StageFile& file) {
  if (!file.pending.empty()) write(file.name, file.pending, O_APPEND);
  file.pending.clear();
}

// Each attempt starts its files afresh.
bool Keeper::wants_records(const Task& task) {
  TaskFiles& files = running_[{task.phase, task.id}];
  const auto start = [&](Stage stage, std::string_view suffix) {
    files[stage] = {
        fmt::format("{}-{:05}-{}.txt", task.is_map() ? "map" : "reduce", task.id, suffix)};
    write(files[stage].name, "", O_TRUNC);
  };
  if (!task.is_map()) {
    start(Stage::reduce_input, "input");
    return true;
  }
  start(Stage::map_input, "input");
  start(Stage::map_output, "output");
  if ((task.job->traits.folds || task.job->traits.combines) && task.job->reduces > 0) {
    start(Stage::combine_output, "combined");
  }
  std::string& lines = splits_[task.split_index] = {};
  for (const Chunk& chunk : task.split.chunks) {
    lines += fmt::format("map-{:05}\t{}\t{}\t{}\n", task.id, printable(chunk.file->path),
                         chunk.start, chunk.length);
  }
  return true;
}

bool Keeper::saw(const Task& task, const StageRecord& record) {
  if (record.stage == Stage::output) return false;  // That is what OUTPUT holds.
  StageFile& file = running_.at({task.phase, task.id}).at(record.stage);
  file.pending.append(record.key).append("\t").append(record.value).append("\n");
  if (file.pending.size() >= 64 << 10) flush(file);
  return true;
}

void Keeper::worked(const Work& work) {
  const auto task = running_.find({work.phase, work.task});
  if (task == running_.end()) return;
  for (auto& [stage, file] : task->second) flush(file);
  running_.erase(task);
}

void Keeper::settle() {
  for (auto& [task, files] : running_) {
    for (auto& [stage, file] : files) flush(file);
  }
  std::string lines;
  for (const auto& [index, split] : splits_) lines += split;
  write(split_list, lines, O_TRUNC);
  const std::lock_guard lock(mutex_);
  is_ours_ = false;
}

void Keeper::finish() {
  settle();
  if (unlinkat(lock_.descriptor(), incomplete, 0) != 0) {
    throw_system_error("remove", join_path(folder_, incomplete));
  }
}

bool Keeper::fail(const Error& error) {
  if (splits_.empty()) return false;
  try {
    write(incomplete, failure_summary(error) + "\n", O_TRUNC);
    settle();
    return true;
  } catch (const Error&) {
    return false;  // The disk may be full. The job's own failure is the one to report.
  }
}

void Keeper::abandon() {
  const std::lock_guard lock(mutex_);
  try {
    if (!std::exchange(is_ours_, false)) return;
    remove_kept_files(folder_);
    rmdir(folder_.c_str());
  } catch (const Error& error) {
    print_notice(error.what());
  }
}

}  // namespace splitmr
