// splitmr check: runs a job again as a cluster might, with one thing changed at a time.
#pragma once

#include "frontend/command/command.h"
#include "laboratory/check/answers.h"

namespace splitmr {

// As its first argument, this has a program that is built on splitmr::main() check itself.
inline constexpr std::string_view check_marker = "--check";

struct CheckOptions {
  std::string expected;
  Tolerance tolerance;

  void add_to(CommandLine& line);
};

// `prepare` has the job parse its arguments into `command`. Returns the exit status.
int check(Command& command, const std::function<void()>& prepare);

}  // namespace splitmr
