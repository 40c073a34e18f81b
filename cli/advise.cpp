// splitmr advise
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/json.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "cli/cluster/advice.h"
#include "cli/plan_source.h"
#include "engine/threads/machine.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr::cli {
namespace {

std::string assumptions(const Plan& plan, const Cluster& cluster) {
  std::map<std::string_view, double> ratios;
  for (const InputFile& file : plan.files()) {
    if (ratio_of(file) > 1)
      ratios[file.foreign_codec.empty() ? codec_name(file.codec) : file.foreign_codec] =
          ratio_of(file);
  }
  std::string text = fmt::format(
      "All times are estimates, for the maps alone, on {}. They assume that a task takes {} to "
      "start and then\n"
      "reads {} of plain text a second, and that each free slot takes the longest task left.\n",
      count_of(cluster.slots, "slot"), duration(cluster.task_start),
      byte_size(static_cast<std::uint64_t>(cluster.rate)));
  for (const auto& [codec, ratio] : ratios)
    text += fmt::format("The compression ratio of {} is taken to be {}.\n", codec, ratio);
  if (has_parquet(plan))
    text += "In Parquet, a task reads the stored bytes of its row groups at that rate.\n";
  return text;
}

std::string text_of(const Advice& advice) {
  const auto has_empty = [](const Choice& choice) { return choice.estimate.empty_maps > 0; };
  const bool shows_empty =
      has_empty(advice.current) || std::ranges::any_of(advice.candidates, has_empty);
  const auto empty = [&](std::string_view cell) {
    return shows_empty ? fmt::format(" {:>10}", cell) : "";
  };
  std::string text = fmt::format("{:8}{:>15}{}{:>11}{:>11}  settings\n", "", "tasks",
                                 empty("empty"), "waves", "estimate");
  const auto row = [&](std::string_view label, const Choice& choice) {
    text += fmt::format(
        "{:8}{:>15}{}{:>11}{:>11}  {}\n", label, with_commas(choice.estimate.maps),
        empty(with_commas(choice.estimate.empty_maps)), with_commas(choice.estimate.waves),
        duration(choice.estimate.seconds),
        choice.options.empty() ? "the defaults" : fmt::to_string(fmt::join(choice.options, " ")));
  };
  row("now", advice.current);
  for (const Choice& choice : advice.candidates) {
    if (!choice.to_paste.empty()) row(&choice == &advice.candidates.front() ? "best" : "", choice);
  }
  constexpr std::size_t most_named = 10;
  const std::size_t count = advice.stragglers.size();
  if (count > 0) text += "\nStragglers, which the job now waits for:\n";
  for (const Straggler& one : std::span(advice.stragglers).first(std::min(count, most_named))) {
    text += fmt::format("{:>11}  {}{}\n", duration(one.seconds), one.input(),
                        one.why_whole.empty() ? "" : " (" + one.why_whole + " cannot be split)");
  }
  if (count > most_named)
    text += fmt::format("{:>11}  and {} more\n", "", with_commas(count - most_named));
  return fmt::format("{}\n{}\n", text, fmt::join(advice.remarks, "\n"));
}

std::string json_of(const Advice& advice, const std::string& assumed) {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; });
  const auto add = [&](std::string_view name, const Choice& choice) {
    json.object(name).array("options");
    for (const std::string& word : choice.options) json.text("", word);
    json.end()
        .number("maps", choice.estimate.maps)
        .number("empty_maps", choice.estimate.empty_maps);
    json.number("waves", choice.estimate.waves).number("seconds", choice.estimate.seconds).end();
  };
  json.object();
  add("current", advice.current);
  add("best", advice.candidates.front());
  json.array("candidates");
  for (const Choice& choice : advice.candidates) add("", choice);
  json.end().array("stragglers");
  for (const Straggler& one : advice.stragglers)
    json.object().text("path", one.path).number("seconds", one.seconds).end();
  json.end().array("advice");
  for (const std::string& remark : advice.remarks) json.text("", remark);
  json.end().text("assumptions", assumed).end();
  return text;
}

}  // namespace

int advise(const Arguments& arguments) {
  CommandLine line({"splitmr advise [options] INPUT...",
                    "Estimates a cluster's time for the maps, at the present split settings and at "
                    "the best few others. It names the stragglers, and prints what to set.",
                    "splitmr advise --slots 200 --size 1.5t\n"
                    "hdfs dfs -ls -R /logs | splitmr advise --slots 64 --listing -\n"
                    "splitmr advise --planner spark --slots 32 --task-start 100ms logs/"});
  JobSpec spec;
  PlanSource source;
  Cluster cluster;
  bool json = false;
  bool quiet = false;
  line.add("The cluster, with --slots", cluster.options());
  line.add("Showing", {{"json", "", "print JSON", turn_on(json)}});
  source.add_options(line);
  add_plan_options(line, spec, quiet);
  spec.inputs = line.parse(arguments, 0);
  cluster.slots = spec.slots != 0 ? spec.slots : Machine::here().cores;

  const Step step = make_step(nullptr, spec);
  JobPlan job = plan_job(step, source.lister(step));
  refuse_unknown_sizes(job.splits);
  const ParquetLayout layout = source.layout_of(job);
  for (const std::string& notice : job.notices) print_notice(notice);
  const std::string input =
      fmt::format("input: {}, {}\n", count_of(job.splits.files().size(), "file"),
                  byte_size(job.splits.total_bytes()));
  const std::string assumed = assumptions(job.splits, cluster);
  const Advice advice = advise(std::move(job), layout, cluster);
  print(json ? json_of(advice, assumed) : fmt::format("{}{}\n{}", input, assumed, text_of(advice)));
  return 0;
}

}  // namespace splitmr::cli
