// What a command prints: results on standard output, and messages on standard error.
#pragma once

#include <splitmr/file.h>

#include <string>
#include <string_view>

namespace splitmr {

// Buffers standard output. A full disk or a closed pipe throws, from print() or flush().
class Printer {
 public:
  void print(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= 64 << 10) flush();
  }

  // Nothing is flushed on destruction, where a failure could not be reported.
  void flush() {
    out_.write(pending_);
    pending_.clear();
  }

 private:
  File out_ = File::standard_output();
  std::string pending_;
};

// Prints and flushes.
void print(std::string_view text);

// Writes to standard error. A failure is ignored: there is nowhere left to report it.
void print_message(std::string_view text);

// "splitmr: NOTICE", as a line on standard error.
void print_notice(std::string_view notice);

}  // namespace splitmr
