#include "cli/plan_source.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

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
  line.add("In place of INPUT",
           {{"size", "SIZE", "plan a file of this size, such as 1.5g; repeat it for more files",
             [this](const std::string& size) { sizes.push_back(parse_amount(size, "--size")); }},
            {"listing", "FILE",
             "plan the files that `hdfs dfs -ls`, `aws s3 ls` or `ls -l` printed; - is stdin",
             [this](const std::string& path) { listings.push_back(path); }}});
}

ListInputs PlanSource::lister(const Step& step) const {
  const std::size_t sources =
      (step.inputs.empty() ? 0 : 1) + (sizes.empty() ? 0 : 1) + listings.size();
  if (sources == 0) throw UsageError("there is nothing to plan. Give INPUT, --size or --listing.");
  if (sources > 1) {
    throw UsageError("INPUT, --size and each --listing say in full what to plan. Give only one.");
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
  return [this](const Arguments& /*inputs*/, const ListingOptions& options) {
    return sizes.empty() ? read_listing(listings[0], options) : list_sizes(sizes, options);
  };
}

}  // namespace splitmr::cli
