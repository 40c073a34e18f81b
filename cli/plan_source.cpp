#include "cli/plan_source.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "laboratory/plans/saved_listing.h"

namespace splitmr::cli {

std::uint64_t parse_amount(const std::string& text, std::string_view what) {
  const std::int64_t size = parse_size(text, what);
  if (size < 0) throw UsageError(fmt::format("{} is {}, but takes 0 or more.", what, size));
  return size;
}

std::string short_size(std::int64_t bytes) {
  int unit = 0;
  for (; unit < 5 && bytes > 0 && bytes % 1024 == 0; ++unit) bytes /= 1024;
  return std::to_string(bytes) + (unit > 0 ? std::string(1, " kmgtp"[unit]) : "");
}

void PlanSource::add_options(CommandLine& line) {
  line.add(
      "Instead of INPUT",
      {{"size", "SIZE", "assume a file of this size, such as 1.5g; repeatable",
        [this](const std::string& size) { sizes.push_back(parse_amount(size, "--size")); }},
       {"listing", "FILE",
        "assume the files in this output of `hdfs dfs -ls`, `aws s3 ls` or `ls -l`; - is stdin",
        [this](const std::string& path) { listings.push_back(path); }}});
  line.add("Parquet", {{"row-group", "SIZE",
                        "the row group size to assume for --size, and for Parquet files whose "
                        "footers cannot be read",
                        [this](const std::string& size) {
                          row_group = parse_amount(size, "--row-group");
                          if (row_group == 0)
                            throw UsageError("--row-group is 0. Give a size such as 128m.");
                        }}});
}

ListInputs PlanSource::lister(const Step& step) const {
  const std::size_t sources =
      (step.inputs.empty() ? 0 : 1) + (sizes.empty() ? 0 : 1) + listings.size();
  if (sources == 0) throw UsageError("there is nothing to plan. Give INPUT, --size or --listing.");
  if (sources > 1) {
    throw UsageError("INPUT, --size and each --listing say in full what to plan. Give only one.");
  }
  if (row_group > 0 && step.listing.parquet == ParquetFiles::none) {
    throw UsageError(
        fmt::format("--row-group is for Parquet, which the {} format does not read. Drop one.",
                    step.format->name()));
  }
  if (!is_absent()) return list_inputs;
  if (step.format->cutting() == Cutting::by_lines) {
    throw UsageError(
        "the nline format counts lines, so --size and --listing cannot stand in for the files. "
        "Give them as INPUT.");
  }
  if (!sizes.empty() && !(step.listing.include.empty() && step.listing.exclude.empty())) {
    throw UsageError("--include and --exclude match names, and --size gives none. Drop them.");
  }
  return [this](const Arguments& /*inputs*/, ListingOptions options) {
    if (sizes.empty()) return read_listing(listings[0], options);
    if (row_group > 0) options.parquet = ParquetFiles::all;
    return list_sizes(sizes, options);
  };
}

ParquetLayout PlanSource::layout_of(JobPlan& job) const {
  ParquetLayout layout(row_group);
  if (const std::string cause = is_absent() ? "" : layout.read_footers(job.splits); !cause.empty())
    job.notices.push_back("the plan is made without a footer: " + cause);
  const auto is_assumed = [&](const InputFile& file) {
    const std::optional<RowGroups> groups = layout.of(file);
    return groups && groups->are_assumed();
  };
  if (row_group > 0 && std::ranges::none_of(job.splits.files(), is_assumed)) {
    job.notices.emplace_back(
        "--row-group has no effect. It is for --size, and for Parquet files whose footers cannot "
        "be read.");
  }
  return layout;
}

}  // namespace splitmr::cli
