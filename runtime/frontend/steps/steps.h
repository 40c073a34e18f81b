// A job of one or more steps. Each step's output is a folder of parts, which the next one reads.
#pragma once

#include "engine/driver.h"

namespace splitmr {

struct Steps {
  // The first has the job's input, and the last its output.
  std::vector<Step> all;
  // Where the outputs between them are kept. If it is empty, they are temporary.
  std::string folder;
  // The first to run, from 0. It reads what `folder` holds of the one before.
  std::size_t first = 0;
  bool is_resumed = false;  // so what `folder` holds of the later ones may be replaced
  // Files and folders that the job reads beside its input. No output may replace one.
  std::vector<std::string> job_files;
};

// Calls `run` on each step in turn, with its input and output in place, and returns the results. An
// output that is in the way is refused before any step runs.
std::vector<JobResult> run_steps(const Steps& steps, const std::stop_token& stop,
                                 const std::function<JobResult(const Step&)>& run);

// Their sums, with the first step's plan and the last one's parts.
JobResult total_of(const std::vector<JobResult>& steps);

}  // namespace splitmr
