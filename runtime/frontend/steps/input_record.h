// Which input a step's output came from, so that --from-step cannot give the answer for another.
// The record is the text of the output's _SUCCESS, so it is committed and removed with the parts.
#pragma once

#include "engine/job/job_plan.h"

namespace splitmr {

// Two lines: a hash of the INPUT arguments of the job's first step, and a hash of the path, size,
// time and sampled bytes of each file in `input`.
std::string input_record(const Step& first, const Plan& input);

// Throws unless `kept` is a finished output of the input that `first` has now. Returns its record,
// which is empty if it has none.
std::string check_input_record(const std::string& kept, const Step& first);

}  // namespace splitmr
