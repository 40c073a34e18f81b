// The job driver on Spark. It plans and commits as a local one does, and has Spark run the tasks.
#include <fmt/format.h>
#include <link.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/row_groups.h>
#include <splitmr/printable.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "engine/job/job_run.h"
#include "engine/map/slices.h"
#include "frontend/spark/blocks.h"
#include "frontend/spark/output.h"
#include "frontend/spark/spark.h"
#include "laboratory/faults/faults.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr::spark {
namespace {

constexpr std::uint64_t samples_per_reduce = 1000;
constexpr std::string_view own_line = "splitmr: ";

// What the job asks of spark.task.maxFailures: an exact number (or 0), and a minimum.
std::pair<std::int64_t, int> attempts_of(const Command& command, const Steps& steps) {
  const int planted_failures = command.failing.empty() ? 0 : 1;
  std::int64_t most = 0;
  for (const Step& step : steps.all) {
    for (const std::string_view key : {keys::map_attempts, keys::reduce_attempts}) {
      if (step.settings.is_set(key))
        most = std::max(most, step.settings.number(key) + planted_failures);
    }
  }
  return {most, 1 + planted_failures};
}

// A Spark task is one split. But it is all the splits of a file that can be read only from its
// start, or each would have to read what precedes it.
std::vector<Message> order_maps(const JobPlan& plan) {
  std::vector<Message> tasks;
  std::map<const InputFile*, std::size_t> task_of;
  const Slices slices(plan, 0);
  for (std::uint64_t index = 0; index < slices.size(); ++index) {
    const Slice slice = slices[index];
    const Split split = plan.splits.split(slice.split_index);
    OrderedSplit ordered{slice.task, slice.place, slice.part_number};
    for (const auto& [file, start, length, is_first] : split.chunks) {
      ordered.chunks.push_back({*file, std::nullopt, start, length, is_first});
      if (file->archive) ordered.chunks.back().archive = *file->archive;
    }
    std::size_t task = tasks.size();
    const InputFile* file = split.chunks.front().file;
    if (file->archive || plan.format->scans_from_start(*file))
      task = task_of.try_emplace(file->archive ? file->archive.get() : file, task).first->second;
    if (task == tasks.size()) tasks.emplace_back();
    tasks[task].put(ordered);
  }
  return tasks;
}

// The last of splitmr's own messages in a failed task's log is the cause of the failure.
[[noreturn]] void throw_failure(int status, std::string_view log) {
  const std::size_t start = ("\n" + std::string(log)).rfind(fmt::format("\n{}", own_line));
  if (status > 2 || start == log.npos) {
    const std::string how =
        status > 128 ? fmt::format("signal {}", status - 128) : fmt::format("status {}", status);
    throw Error(
        fmt::format("a task ended with {}.{}{}", how, log.empty() ? "" : " It printed:\n", log));
  }
  log.remove_prefix(start + own_line.size());
  const std::string cause(log.substr(0, log.find_last_not_of('\n') + 1));
  status == 2 ? throw UsageError(cause) : throw Error(cause);
}

// Runs the maps and any reduces, and returns one report for each, in order.
std::vector<Report> run_tasks(Link& link, const std::vector<Message>& maps, std::uint32_t reduces) {
  Message request = Message::of("run", Message::of(link.job).bytes(), reduces);
  for (const Message& map : maps) request.put(map.bytes());
  Message answer = link.ask(request, "Spark failed");
  if (!answer.take<bool>()) {
    const int status = answer.take<int>();
    throw_failure(status, answer.take());
  }

  // Spark runs a map again if it loses its output.
  std::map<std::pair<bool, std::uint32_t>, std::pair<Report, std::string>> by_task;
  while (answer.has_more()) {
    Message message(answer.take<std::string>());
    message.take();
    const auto report = message.take<Report>();
    by_task[{report.is_reduce, report.partition}] = {report, answer.take<std::string>()};
  }
  if (by_task.size() != maps.size() + reduces) throw Error("Spark has left out some tasks.");
  std::vector<Report> reports;
  std::set<std::string> notices;  // Many tasks may give the same one.
  for (auto& [task, result] : by_task) {
    reports.push_back(std::move(result.first));
    std::istringstream log(result.second);
    for (std::string line; link.job.samples == 0 && std::getline(log, line);) {
      if (!line.starts_with(own_line) || notices.insert(line).second) print_message(line + "\n");
    }
  }
  return reports;
}

// The Parquet module and its libraries are large, so only a job that reads Parquet ships them.
void ship_parquet_module(Link& link, const std::vector<InputFile>& files) {
  const auto file = std::ranges::find_if(files, &InputFile::is_parquet);
  if (file == files.end()) return;
  read_row_groups(*file);  // This loads the module, or refuses the file.
  std::vector<std::string> loaded;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* paths) {
        static_cast<decltype(&loaded)>(paths)->emplace_back(library->dlpi_name);
        return 0;
      },
      &loaded);
  // They are in the order of loading, so the module's libraries come after it.
  const auto is_module = [](const std::string& path) {
    return path.find("/libsplitmr-parquet-") != path.npos;
  };
  Message request = Message::of("ship");
  for (auto path = std::ranges::find_if(loaded, is_module); path != loaded.end(); ++path)
    request.put(*path);
  link.ask(request, "cannot send the Parquet module to Spark");
}

// As in Hadoop, the range partitioner samples before the maps run.
std::vector<std::string> find_cuts(Link& link, const std::vector<Message>& maps,
                                   std::uint32_t reduces) {
  link.job.samples = samples_per_reduce * reduces / std::max<std::size_t>(maps.size(), 1) + 1;
  std::vector<Amount> samples;
  for (Report& report : run_tasks(link, maps, 0))
    std::ranges::move(report.samples, std::back_inserter(samples));
  link.job.samples = 0;
  return choose_cuts(std::move(samples), reduces);
}

JobResult run_on_spark(const Command& command, const Step& step, const RunControl& control) {
  const auto start = Clock::now();
  const auto plan = std::make_shared<JobPlan>(plan_job(step));
  check_map_limit(*plan);
  for (const InputFile& file : plan->splits.files()) {
    if (file.is_pipe) {
      throw UsageError(fmt::format("executors cannot read {}, which is a pipe. Save it in a file.",
                                   input_name(file.path)));
    }
    // A job that keeps its tables' header must see every one, and no task does.
    if (ReadContext context; command.spec.table.on_table)
      plan->format->open({&file, 0, file.size}, context);
  }
  if (step.index.value_or(0) + 1 == command.from_step) {
    for (const TaskId& task : command.failing) check_task_exists(task, *plan, "fail");
  }
  Link& link = Link::get();
  StepOutput output(*plan, link, control.stop);
  const Temporary shared = make_shared_folder(step, control.stop);
  for (Observer* observer : control.observers) observer->planned(*plan);

  Job& job = link.job;
  const bool is_joined = step.output.joins_parts();
  job.step = step.index.value_or(0);
  job.maps = plan->splits.maps();
  job.shared_folder = shared.path();
  job.output = step.output.is_standard_output() ? "-" : uri_of(step.output.path, "");
  job.codec = is_joined ? Codec::none : step.output.codec;
  job.header = is_joined ? "" : step.output.format->header();
  job.cuts.clear();
  ship_parquet_module(link, plan->splits.files());
  const std::vector<Message> maps = order_maps(*plan);
  if (step.traits.partitions_by_range && step.reduces > 1)
    job.cuts = find_cuts(link, maps, step.reduces);
  const std::vector<Report> reports = run_tasks(link, maps, step.reduces);

  JobResult result{.maps = job.maps, .reduces = step.reduces, .plan = plan};
  for (const Report& report : reports) {
    for (const auto& [name, value] : report.counters) result.counters.add(name, value);
    result.shuffle_bytes += report.shuffle_bytes;
    result.shuffle_stored_bytes += report.shuffle_stored_bytes;
    result.failed_attempts += report.failed_attempts;
  }
  if (step.check_maps) step.check_maps(result.counters);
  result.parts = output.commit(reports, shared.path());
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

}  // namespace

std::vector<JobResult> run_job(const Command& command, const RunControl& control) {
  refuse_options(command, {"stream", "explain", "keep", "report", "replay"},
                 "Spark, since it needs the run on one machine");
  Link& link = Link::get();
  register_uri_file_system(link);
  Steps steps = steps_of(command);
  const auto [exactly, at_least] = attempts_of(command, steps);
  link.opening = Message::of(exactly, at_least);
  // The launcher copies these files into the bundle that it sends to each executor.
  for (const auto& [named, path] : command.resolved.paths)
    link.opening->put(link.job.paths.emplace_back(named, std::filesystem::canonical(path)).second);
  for (const std::string& path : command.resolved.imports) link.opening->put(path);
  link.job.texts.assign(command.resolved.texts.begin(), command.resolved.texts.end());

  const bool needs_folder = steps.all.size() > 1 && steps.folder.empty();
  const std::unique_ptr<const Temporary> between(
      needs_folder ? new auto(make_shared_folder(steps.all.back(), control.stop)) : nullptr);
  if (between) steps.folder = between->path();
  return run_steps(steps, control.stop,
                   [&](const Step& step) { return run_on_spark(command, step, control); });
}

}  // namespace splitmr::spark
