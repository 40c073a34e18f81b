// A job on Spark. The job's own program is its driver and each of its tasks, and Java only relays:
//
//     driver: list, split -> Spark -> map: read, map, sort -> blocks of sorted runs
//     driver: commit      <- Spark <- reduce: merge, reduce, write <- Spark's shuffle
//
// So the records, their order and the parts are those of a local run. Spark schedules, moves blocks
// and retries, and its Hadoop opens URIs. The Java is in spark/, at the top of the project.
#pragma once

#include "frontend/command/command.h"

namespace splitmr::spark {

// If the launcher or an executor has started this process, makes contact with it. Returns the job's
// own arguments.
Arguments join(Arguments arguments);
bool is_driver();
bool is_task();

// Call this before a job's options are parsed. The driver then records the settings that they
// resolve to. A task takes those settings and the driver's files. Off Spark, it does nothing.
void share_resolved_options(Command& command);

std::vector<JobResult> run_job(const Command& command, const RunControl& control);
void run_task(const Command& command, const RunControl& control);

}  // namespace splitmr::spark
