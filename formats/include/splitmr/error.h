// How splitmr fails. A message names the thing, the cause and the way out, and holds users' text
// only in its printable() form.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace splitmr {

// The job or its files failed. A program exits with status 1.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, const std::string& summary = "")
      : std::runtime_error(message), summary_(summary) {}
  // For a message that may itself be the summary.
  static Error shareable(const std::string& message) { return Error(message, message); }

  // The cause, in words that quote no record, argument or secret, so that a report may hold them.
  // It is empty if there are no such words.
  const char* summary() const { return summary_.what(); }

 private:
  std::runtime_error summary_;  // Unlike a string, it can be copied without throwing.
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
