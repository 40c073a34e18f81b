// Checks on the paths that --keep and --report are to write.
#pragma once

#include <splitmr/detail/folder.h>

#include "frontend/command/command.h"

namespace splitmr {

// Throws a UsageError if one of OUTPUT, --keep and --report is, or lies inside, another.
void check_destinations_are_apart(const Command& command);

// Throws if the folder that is to hold `path` is missing or closed to us, or the name is too long.
void check_can_create(const std::string& path);

bool is_input(const FileStatus& file, const Plan& plan);

}  // namespace splitmr
