// --stream: one task of a job as a filter, so that another system can do the shuffle.
//
//     JOB --stream map | LC_ALL=C sort | JOB --stream reduce
//
// The map's Collector prints lines and the reduce's SortedRecords parses them (line_format.h). All
// else is the engine's own. docs/scaling-out.md has the manual.
#pragma once

#include <optional>

#include "engine/job/job_run.h"
#include "frontend/command/command.h"

namespace splitmr {

// Which of its job's tasks this process is.
struct Assignment {
  std::optional<std::uint64_t> task;  // if there is none, it stands for all of them
  std::string place;  // of a map's input among all the input, as the start of an ORDER field
};

// Settles which task this is, and changes the plan to what it is to read.
Assignment assign_by_hadoop(const Command& command, JobPlan& plan);

void run_filter(const Command& command, Step step, const RunControl& control);

void filter_map(JobRun& run, const Assignment& assignment);
void filter_reduce(JobRun& run, const Assignment& assignment);

}  // namespace splitmr
