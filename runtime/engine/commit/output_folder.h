// The rules for a job's output on any file system: what may be replaced or removed, and how files
// are moved into place. A local run's Committer and Spark's driver both follow them.
#pragma once

#include <splitmr/plan.h>

#include <string>

#include "engine/commit/destination.h"

namespace splitmr {

inline constexpr std::string_view success_marker = "_SUCCESS";
inline constexpr std::string_view attempts_folder = "_temporary";  // as in Hadoop
inline constexpr std::string_view own_prefix = ".splitmr-";        // of unfinished output

// Throws a UsageError if a later job might take `output` for what a dead one left.
void check_output_name(const std::string& output);

[[noreturn]] void throw_written_twice(std::string_view name);

// Returns false if nothing is at the output's path. Throws unless what is there may be replaced:
// `overwrite` is set, it is a file for -o or else an earlier job's output, and it is not an input.
bool is_to_be_replaced(const Destination& output, const Plan& plan);

// Moves one task's files into `to`, the folder that will become `output`. Tasks may share a
// subfolder, but this throws if a file's name is taken.
void move_contents(const std::string& from, const std::string& to, const std::string& output,
                   const std::string& subfolder = "");

// Replaces `output` with `from`, on a file system that cannot exchange two names. Returns where the
// old output now is.
std::string replace_in_two_steps(const std::string& from, const std::string& output);

// Removes the parts and the marker, then the folder if that empties it. Never throws.
void remove_output_folder(const std::string& folder) noexcept;

}  // namespace splitmr
