// Standard input as lines that another program wrote. Only LF ends a line, and no byte is dropped.
#pragma once

#include <splitmr/chunk_buffer.h>

#include <optional>

namespace splitmr {

class Feed {
 public:
  // A line may be as large as context.max_record.
  explicit Feed(ReadContext& context)
      : buffer_({&standard_input_, 0, 0}, context, {.is_text = false}) {}
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() = default;

  // The next line without its LF, valid until the next call. Nothing at the end of the input.
  std::optional<std::string_view> line() {
    std::size_t end = buffer_.bytes().find('\n');
    while (end == std::string_view::npos) {
      const std::size_t searched = buffer_.bytes().size();
      if (!buffer_.fill()) break;
      end = buffer_.bytes().find('\n', searched);
    }
    const std::string_view bytes = buffer_.bytes();
    if (bytes.empty()) return std::nullopt;
    buffer_.consume(end == std::string_view::npos ? bytes.size() : end + 1);
    return bytes.substr(0, end);
  }
  std::uint64_t offset() const { return buffer_.offset(); }

 private:
  InputFile standard_input_{.path = "-", .is_pipe = true};
  ChunkBuffer buffer_;
};

}  // namespace splitmr
