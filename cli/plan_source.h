// What splits, advise and lab plan: INPUT, or files that are not here.
#pragma once

#include "cli/commands.h"
#include "laboratory/plans/parquet_layout.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr::cli {

struct PlanSource {
  std::vector<std::uint64_t> sizes;
  std::vector<std::string> listings;
  std::uint64_t row_group = 0;

  // --size, --listing and --row-group
  void add_options(CommandLine& line);
  bool is_absent() const { return !sizes.empty() || !listings.empty(); }
  // For plan_job(). Throws a UsageError unless there is one source, and it suits `step`.
  ListInputs lister(const Step& step) const;
  // From the footers that are here, and else from --row-group. It may add to the job's notices.
  ParquetLayout layout_of(JobPlan& job) const;
};

// As parse_size(), but it takes nothing below 0.
std::uint64_t parse_amount(const std::string& text, std::string_view what);
// The other way, exactly: "64m".
std::string short_size(std::int64_t bytes);

}  // namespace splitmr::cli
