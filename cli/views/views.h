// The ways to show a plan.
#pragma once

#include <splitmr/detail/console.h>
#include <splitmr/main.h>

#include "engine/job/job_plan.h"
#include "laboratory/plans/parquet_layout.h"

namespace splitmr::cli {

// Each file's cuts and what decided them. Of many files it shows the largest, and tallies all.
void print_cuts(const JobPlan& job, const ParquetLayout& layout, Printer& out);

// The splits' byte ranges. Of many it shows the first and the last.
void print_split_table(const Plan& plan, const ParquetLayout& layout, Printer& out);

void print_plan_json(const JobPlan& job, const ParquetLayout& layout, bool lists_splits,
                     Printer& out);

// Each split's records, and the bytes that it skips and that it reads past its end. For Parquet,
// the row groups that it holds.
void print_records(const JobPlan& job, ReadContext& context, Printer& out);

void print_records_json(const JobPlan& job, ReadContext& context, Printer& out);

// The options that give this plan to `splitmr splits`.
Arguments options_of(const JobPlan& job);

}  // namespace splitmr::cli
