// Telling a job's output from anything else, since splitmr removes nothing but that.
#pragma once

#include <splitmr/plan.h>

#include <string>

namespace splitmr {

inline constexpr std::string_view success_marker = "_SUCCESS";
inline constexpr std::string_view own_prefix = ".splitmr-";  // of unfinished output

// Throws a UsageError if a later job might take `output` for what a dead one left.
void check_output_name(const std::string& output);

[[noreturn]] void throw_written_twice(std::string_view name);

// Returns false if nothing is at `output`. Throws unless it is an earlier job's output that may be
// replaced: `overwrite` is set, and it holds none of the inputs.
bool is_to_be_replaced(const std::string& output, bool overwrite, const Plan& plan);

// The same for -o FILE.
bool is_file_to_be_replaced(const std::string& output, bool overwrite, const Plan& plan);

// Removes the parts and the marker, then the folder if that empties it. Never throws.
void remove_output_folder(const std::string& folder) noexcept;

}  // namespace splitmr
