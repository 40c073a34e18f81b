// From the text of a command to what is started. What cannot run is refused here, before any map.
#pragma once

#include <splitmr/streaming.h>

namespace splitmr::streaming {

struct Executable {
  std::string role;     // "mapper"
  std::string command;  // as the user wrote it
  std::string path;
  std::vector<std::string> arguments;
  bool is_shell = false;

  // "the mapper `cut -f2`", printable.
  std::string description() const;
  // The same command with one more word at its end, which must need no quotes.
  Executable with_argument(const std::string& word) const;
};

// Throws a UsageError that names the cause if a program in `command` cannot run.
Executable find_executable(const std::string& role, const std::string& command,
                           const StreamingJob& job);

// Whether a file starts as a script or a compiled program does.
bool looks_like_program(const std::string& path);

bool is_same_file(const std::string& a, const std::string& b);

}  // namespace splitmr::streaming
