// The HTML file that --report writes: one page that draws the JSON inside it.
#pragma once

#include <splitmr/detail/folder.h>
#include <splitmr/detail/json.h>

#include "frontend/command/command.h"

namespace splitmr {

// Throws if the folder that is to hold `path` is missing or not writable, or the name is too long.
void check_can_create(const std::string& path);
bool is_input(const FileStatus& file, const Plan& plan);

// Throws unless a report can be written at `path`, where it may replace only an earlier report
// that is not one of the plan's inputs.
void check_report_path(const std::string& path, const Plan& plan);

// Adds what a run and a sweep both show: which input, when, and the settings.
void add_job(JsonWriter& json, const Command& command, const JobPlan& plan,
             std::uint64_t input_bytes);

// What failed and why, for a file that may be passed around. The error's own message may quote a
// record, a command line or a command's stderr, and so a password.
std::string failure_summary(const Error& error);

// Writes the page whole or not at all, with the data that `add_members` gives.
void write_report(const std::string& path, const Plan& input, const std::stop_token& stop,
                  const std::function<void(JsonWriter&)>& add_members);

}  // namespace splitmr
