// splitmr splits
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "cli/plan_source.h"
#include "cli/views/views.h"
#include "frontend/report/report.h"
#include "laboratory/plans/plan_job.h"
#include "laboratory/report/plan_view.h"

namespace splitmr::cli {
namespace {

// "3 maps, of 42,913,794 to 134,217,728 bytes"
std::string conclusion(const Plan& plan) {
  std::string maps = count_of(plan.maps(), "map");
  if (plan.maps() < 2 || std::ranges::any_of(plan.files(), &InputFile::is_pipe)) return maps;
  const auto [least, most] = std::ranges::minmax(plan.series(), {}, &Plan::Series::split_length);
  return fmt::format(
      "{}, of {}{}", maps,
      least.split_length < most.split_length ? with_commas(least.split_length) + " to " : "",
      count_of(most.split_length, "byte"));
}

void print_explanation(const JobPlan& job, const ParquetLayout& layout, bool lists_splits,
                       Printer& out) {
  const Plan& plan = job.splits;
  const bool has_pipe = std::ranges::any_of(plan.files(), &InputFile::is_pipe);
  out.print(fmt::format("input: {}, {}\n", count_of(plan.files().size(), "file"),
                        has_pipe ? "size unknown" : byte_size(plan.total_bytes())));
  for (const std::string& notice : skipped_data_notices(plan)) out.print(notice + "\n");
  for (const std::string& notice : skipped_notices(plan)) out.print(notice + "\n");
  out.print("\n");
  const SplitRule rule = split_rule(job);
  out.print(fmt::format("{}\n  {}\n", rule.formula, rule.verdict));
  if (!plan.files().empty()) {
    out.print("\n");
    print_cuts(job, layout, out);
  }
  if (lists_splits && plan.maps() > 0) {
    out.print("\n");
    print_split_table(plan, layout, out);
  }
  out.print(fmt::format("\n{}\n", conclusion(plan)));
  for (const std::string& text :
       {layout.describe_empty_maps(plan), layout.describe_unknown(plan)}) {
    if (!text.empty()) out.print(text + "\n");
  }
  if (plan.maps() > max_maps) {
    out.print(fmt::format("splitmr runs no job of more than {} maps.\n", with_commas(max_maps)));
  }
  if (job.solution.empty() && !plan.options().no_split &&
      std::ranges::any_of(plan.files(), [&](const InputFile& file) {
        return file.size > 1 && job.format->can_split(file);
      })) {
    out.print("--maps N works out the settings for another count.\n");
  }
  for (const std::string& line : job.solution) out.print(line + "\n");
}

void write_plan_report(const std::string& path, const JobPlan& job, const ParquetLayout& layout) {
  constexpr std::size_t most_files = 20;
  check_report_path(path, job.splits);
  write_report(path, job.splits, {}, [&](JsonWriter& json) {
    json.number("file_count", job.splits.files().size());
    json.number("input_bytes", job.splits.total_bytes());
    add_plan(json, job, layout, most_files);
  });
}

}  // namespace

int splits(const Arguments& arguments) {
  CommandLine line({"splitmr splits [options] INPUT...",
                    "Shows how the input is cut into splits, and why. Each split is one map.",
                    "splitmr splits --max-split 10m big.txt\n"
                    "splitmr splits --maps 2 --size 311349250\n"
                    "hdfs dfs -ls -R /logs | splitmr splits --listing - --summary"});
  JobSpec spec;
  PlanSource source;
  bool json = false;
  bool summary = false;
  bool quiet = false;
  std::string report;
  line.add("Showing", {{"json", "", "print JSON", turn_on(json)},
                       {"summary", "", "leave out the list of splits", turn_on(summary)},
                       {"report", "FILE.html", "write a web page of the splits",
                        [&](const std::string& path) { report = path; }}});
  source.add_options(line);
  add_plan_options(line, spec, quiet);
  spec.inputs = line.parse(arguments, 0);

  const Step step = make_step(nullptr, spec);
  JobPlan job = plan_job(step, source.lister(step));
  const ParquetLayout layout = source.layout_of(job);
  if (const std::string unknown = layout.describe_unknown(job.splits); json && !unknown.empty())
    job.notices.push_back(unknown);
  std::vector<std::string> explained = skipped_data_notices(job.splits);
  explained.insert(explained.end(), job.solution.begin(), job.solution.end());
  for (const std::string& notice : job.notices) {
    if (json || std::ranges::count(explained, notice) == 0) print_notice(notice);
  }
  if (!report.empty()) write_plan_report(report, job, layout);
  Printer out;
  (json ? print_plan_json : print_explanation)(job, layout, !summary, out);
  out.flush();
  return 0;
}

}  // namespace splitmr::cli
