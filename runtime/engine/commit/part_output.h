// Write: one thread's Output. It fills a buffer with the lines of one piece of a part, and adds the
// buffer to the queue that keeps the pieces in order (part_queue.h).
#pragma once

#include <splitmr/output.h>

#include "engine/commit/parts.h"

namespace splitmr {

class PartOutput final : public Output {
 public:
  PartOutput(Parts& parts, Task& task, std::size_t buffer_size)
      : Output(task, parts.format()), parts_(parts), buffer_size_(buffer_size) {}

  // `is_first` and `is_last` are among all the pieces of the job.
  void start(const Piece& piece, bool is_first, bool is_last);
  void finish() { pass_on(true); }
  // Takes back a piece that is all of its task's output, if it can.
  bool take_back() { return !has_passed_on_ || parts_.take_back(piece_); }
  // Writes a row that has been formatted already.
  void write_line(std::string_view line, std::optional<std::int64_t> first_integer) {
    ++lines_;
    take_line(line, first_integer);
  }

 private:
  void overflow(std::string_view bytes) override;
  void take_line(std::string_view line, std::optional<std::int64_t> first_integer) override;
  void choose_path();
  void pass_on(bool ends_piece);

  Parts& parts_;
  std::size_t buffer_size_;
  std::string buffer_;
  Piece piece_;
  bool has_passed_on_ = false;
};

}  // namespace splitmr
