// How splitmr fails. A message names the thing, the cause and the way out, and holds users' text
// only in its printable() form.
#pragma once

#include <stdexcept>
#include <string_view>

namespace splitmr {

// The job or its files failed. A program exits with status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A fault in one record. The code that catches it adds the file and the line.
class BadRecord : public Error {
 public:
  using Error::Error;
};

// The command line or the settings are wrong. A program exits with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

class Cancelled : public Error {
 public:
  Cancelled() : Error("the job was stopped.") {}
};

// The reader of standard output has exited, as `head` does. A program ends quietly.
class BrokenPipe : public Error {
 public:
  BrokenPipe() : Error("standard output was closed.") {}
};

// Throws "cannot ACTION PATH: CAUSE. REMEDY" for the present errno.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view path);

}  // namespace splitmr
