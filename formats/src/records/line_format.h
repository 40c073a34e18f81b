// What the formats that read lines share.
#pragma once

#include <splitmr/input_format.h>
#include <splitmr/line_reader.h>

#include <utility>

namespace splitmr {

class LineFormat : public InputFormat {
 public:
  explicit LineFormat(LineOptions lines) : lines_(std::move(lines)) {}

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    return std::make_unique<LineReader>(chunk, context, lines_);
  }

  // A slice of bzip2 cannot tell its records' offsets. It also decompresses one block that belongs
  // to the next slice, so it is made twice as long.
  Slicing slicing(const Chunk& chunk, std::uint64_t bytes, bool needs_offsets) const override {
    if (chunk.file->codec == Codec::bzip2 && can_split(*chunk.file) && reads_blocks() &&
        !needs_offsets)
      return {std::max<std::uint64_t>(chunk.length / bytes / 2, 1)};
    return InputFormat::slicing(chunk, bytes, needs_offsets);
  }

  bool reads_blocks() const override {
    return lines_.delimiter.empty() && lines_.max_length == unlimited;
  }
  bool can_batch() const override { return true; }
  std::string_view delimiter() const override { return lines_.delimiter; }

 private:
  LineOptions lines_;
};

}  // namespace splitmr
