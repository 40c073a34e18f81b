#include "engine/commit/part_output.h"

namespace splitmr {

void PartOutput::start(const Piece& piece, bool is_first, bool is_last) {
  piece_ = parts_.placed(piece, is_first, is_last);
  has_passed_on_ = false;
  next_ = buffer_.data();
  limit_ = next_ + buffer_.size();
  lines_ = 0;
  choose_path();
}

void PartOutput::choose_path() {
  takes_whole_lines_ = task().shows(Stage::output) || !format().plain_separator();
}

void PartOutput::pass_on(bool ends_piece) {
  has_passed_on_ = true;
  const std::size_t length = next_ - buffer_.data();
  // A little text is copied, so that it does not hold a whole buffer while it waits.
  std::string text =
      length < buffer_size_ / 4 ? buffer_.substr(0, length) : std::exchange(buffer_, {});
  next_ = buffer_.data();
  limit_ = next_ + buffer_.size();
  parts_.queue().add(piece_, {std::move(text), length}, ends_piece);
}

// A field starts a new buffer, so that a terminal is not sent half of a character.
void PartOutput::overflow(std::string_view bytes) {
  while (!bytes.empty()) {
    if (next_ != buffer_.data()) pass_on(false);
    if (buffer_.empty()) buffer_ = parts_.queue().take_buffer(buffer_size_);
    const std::size_t count = bytes.copy(buffer_.data(), buffer_.size());
    next_ = buffer_.data() + count;
    limit_ = buffer_.data() + buffer_.size();
    bytes.remove_prefix(count);
  }
}

void PartOutput::take_line(std::string_view line, std::optional<std::int64_t> first_integer) {
  if (task().shows(Stage::output)) {
    task().show({Stage::output, line, first_integer ? std::to_string(*first_integer) : ""});
    choose_path();
  }
  append(line);
  append("\n");
}

}  // namespace splitmr
