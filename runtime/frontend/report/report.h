// The HTML file that --report writes: one page that draws the JSON inside it.
#pragma once

#include <splitmr/detail/json.h>

#include "frontend/command/command.h"

namespace splitmr {

// Throws unless a report can be written at `path`, where it may replace only an earlier report
// that is not one of the plan's inputs.
void check_report_path(const std::string& path, const Plan& plan);

// Adds what a run and a sweep both show: which job, which input, when, and its settings.
void add_job(JsonWriter& json, const Command& command, const JobPlan& plan,
             std::uint64_t input_bytes);

// Only which task failed, from an error's message. The rest may quote a command line or a command's
// own words, and so a password.
std::string culprit_in(std::string_view cause);

// Writes the page whole or not at all, with the data that `add_members` gives.
void write_report(const std::string& path, const Plan& input, const std::stop_token& stop,
                  const std::function<void(JsonWriter&)>& add_members);

}  // namespace splitmr
