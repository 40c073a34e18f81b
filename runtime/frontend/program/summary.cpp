#include "frontend/program/summary.h"

#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/json.h>
#include <splitmr/printable.h>

#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

// Where each task is one process or one object, only more tasks can use more cores.
void tell_of_idle_cores(const JobResult& result) {
  constexpr double long_enough = 2;
  const JobPlan& plan = *result.plan;
  const auto tell = [&](std::string_view kind, std::uint64_t tasks, double seconds) {
    if (tasks == 0 || tasks >= plan.threads || seconds < long_enough || plan.is_classic) return;
    print_notice(fmt::format("{}{} left {} of {} idle for {:.0f} s. --{}s {} would use them.",
                             plan.name(": "), count_of(tasks, kind), plan.threads - tasks,
                             count_of(plan.threads, "thread"), seconds, kind, plan.threads));
  };
  const auto can_split = [&](const InputFile& file) {
    return file.size > 1 && plan.format->can_split(file);
  };
  if (!plan.traits.can_slice_map && !plan.sizes.no_split &&
      std::ranges::any_of(plan.splits.files(), can_split)) {
    tell("map", result.maps, result.map_seconds);
  }
  if (!plan.traits.can_slice_reduce && !plan.top)
    tell("reduce", result.reduces, result.seconds - result.map_seconds);
}

// A key with fewer than 100 values is not reported, however uneven the reduces are.
void tell_of_hot_key(const JobResult& result) {
  if (result.reduces < 2 || result.hot_keys.all().empty()) return;
  const HotKeys::Key& key = result.hot_keys.all().front();
  const auto all = static_cast<double>(result.counters[Counter::reduce_input_records]);
  const auto load = static_cast<double>(result.reduce_records[key.reduce]);
  const double mean = all / result.reduces;
  if (key.values < 100 || load < 1.5 * mean || key.values < (load - mean) / 2 ||
      key.values < mean / 2)
    return;
  print_notice(fmt::format(
      "{}the hot key {} has {:.0f}% of all records, so reduce {} read {:.1f} times the mean. More "
      "reduces cannot share one key: combine its values, or spread it over several keys.",
      result.plan->name(": "), key.text, 100 * key.values / all, key.reduce, load / mean));
}

std::string figures_of(const Command& command, const JobResult& result) {
  const JobPlan& plan = *result.plan;
  std::string text =
      fmt::format("{}{}: {} over {}, {}, {}, {:.2f} s\n", printable(command.name),
                  plan.index ? ", " + plan.name() : "", count_of(result.maps, "map"),
                  count_of(plan.splits.files().size(), "file"), count_of(result.reduces, "reduce"),
                  plan.threads > 0 ? count_of(plan.threads, "thread") : "on Spark", result.seconds);
  for (const auto& [name, value] : result.counters.all()) {
    if (value == 0 && name != "MAP_INPUT_RECORDS") continue;
    const auto magnitude = static_cast<std::uint64_t>(value);
    text += fmt::format("  {:<24} {:>15}\n", printable(name),
                        value < 0 ? "-" + with_commas(-magnitude) : with_commas(magnitude));
  }
  if (result.failed_attempts > 0)
    text += fmt::format("retried {}\n", count_of(result.failed_attempts, "failed attempt"));
  return text;
}

void add_figures(JsonWriter& json, const JobResult& result) {
  json.number("maps", result.maps)
      .number("reduces", result.reduces)
      .number("split_size", result.plan->splits.split_size())
      .number("threads", result.plan->threads)
      .number("memory", result.plan->memory)
      .number("shuffle_bytes", result.shuffle_bytes)
      .number("shuffle_stored_bytes", result.shuffle_stored_bytes)
      .number("failed_attempts", result.failed_attempts)
      .number("seconds", result.seconds)
      .object("counters");
  // A name that is not UTF-8 is escaped, so that two counters never share one.
  for (const auto& [name, value] : result.counters.all()) json.number(printable(name), value);
  json.end();
}

}  // namespace

void print_summary(const Command& command, const std::vector<JobResult>& steps) {
  std::string text;
  for (const JobResult& step : steps) text += figures_of(command, step);
  const JobResult& result = steps.back();
  if (result.plan->output.is_file) {
    text += fmt::format("wrote {}\n", printable(command.spec.output));
  } else if (command.spec.output != "-") {
    text += fmt::format("wrote {} in {}\n", count_of(result.parts.size(), "part"),
                        printable(command.spec.output));
  }
  if (!command.steps_folder.empty() && steps.size() > 1)
    text += fmt::format("kept the earlier steps in {}\n", printable(command.steps_folder));
  if (!command.keep.empty())
    text += fmt::format("kept the stages in {}\n", printable(command.keep));
  if (!command.report.empty())
    text += fmt::format("wrote a report to {}\n", printable(command.report));
  print_message(text);
  for (const std::string& notice : skipped_notices(steps.front().plan->splits))
    print_notice(notice);
  for (const JobResult& step : steps) {
    tell_of_hot_key(step);
    tell_of_idle_cores(step);
  }
  if (!command.hints) return;
  for (const std::string& hint : command.hints(result)) print_notice(hint);
}

void print_data_notices(const Command& command, const std::vector<JobResult>& steps) {
  struct Notice {
    std::string_view counter, verb, noun, rest;
  };
  static constexpr Notice notices[] = {
      {"OVERLONG_LINES_SKIPPED", "skipped", "line", "for line.maxlength"},
      {"INPUT.LINES_ABOVE_HEADER", "skipped", "line", "above the header"},
      {"INPUT.HEADER_COPIES", "skipped", "row", "that repeated the header"},
      {"INPUT.BAD_ROWS", "skipped", "bad row", "under --bad-rows skip"},
      {"INPUT.PADDED_ROWS", "read", "short row", "as if padded with empty cells"},
      {"COUNT.RECORDS_WITH_NO_MATCH", "skipped", "record", "that --pattern did not match"}};
  const std::string lacking = fmt::format("{}.", lacking_group);
  for (const auto& [name, count] : steps.front().counters.all()) {
    const Notice* notice = std::ranges::find(notices, name, &Notice::counter);
    if (count <= 0) continue;
    if (notice != std::end(notices)) {
      print_notice(
          fmt::format("{} {} {}.", notice->verb, count_of(count, notice->noun), notice->rest));
    } else if (name.starts_with(lacking)) {
      print_notice(fmt::format("the field {} is lacking in {}, and is taken as empty there.",
                               printable(name.substr(lacking.size())), count_of(count, "record")));
    }
  }
  if (const Counters& counters = steps.front().counters;
      counters[Counter::map_input_records] > 0 &&
      counters.get("INPUT.DROPPED_BY_WHERE") == counters[Counter::map_input_records])
    print_notice("--where kept no record.");
  if (!command.data_notices) return;
  for (const std::string& notice : command.data_notices()) print_notice(notice);
}

void print_json(const std::vector<JobResult>& steps) {
  Printer out;
  JsonWriter json([&](std::string_view text) { out.print(text); });
  add_figures(json.object(), total_of(steps));
  if (steps.front().plan->index) {
    json.array("steps");
    for (const JobResult& step : steps) {
      add_figures(json.object().number("step", *step.plan->index + 1), step);
      json.end();
    }
    json.end();
  }
  json.end();
  out.flush();
}

}  // namespace splitmr
