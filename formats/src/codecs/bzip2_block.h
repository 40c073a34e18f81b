// Decompressing one block from the middle of a bzip2 file.
#pragma once

#include <splitmr/file.h>

#include <array>
#include <memory>
#include <optional>

#include "codecs/coder.h"

namespace splitmr {

// The `count` bits, at most 56, that begin at `bit` of `file`; nothing if the file ends first.
std::optional<std::uint64_t> read_bits(const File& file, std::uint64_t bit, int count);

// Where the first marker of either kind begins in [from_bit, until_bit).
std::optional<std::uint64_t> next_bzip2_marker(const File& file, std::uint64_t from_bit,
                                               std::uint64_t until_bit);

class Bzip2Block {
 public:
  // A block is usually 900 kB of text, but runs of one byte can make it 46 MB. One that does not
  // fit here is decompressed twice: to check it, and then piece by piece.
  static constexpr std::size_t text_capacity = 2 << 20;

  explicit Bzip2Block(const File& file) : file_(file) {}

  // Decompresses the block whose marker begins at `bit`. True if it is valid: its text has the
  // right checksum, and another marker follows it directly.
  bool open(std::uint64_t bit);

  // These three describe a valid block.
  std::uint64_t end_bit() const { return end_bit_; }
  std::uint64_t size() const { return size_; }
  std::size_t read(std::span<char> into);

 private:
  void rewind();
  std::string_view load(std::uint64_t until_bit);
  std::optional<std::size_t> decompress_until(std::uint64_t until_bit);

  const File& file_;
  std::uint64_t first_bit_ = 0;
  std::uint64_t end_bit_ = 0;
  std::uint64_t size_ = 0;

  std::unique_ptr<Coder> decoder_;
  std::array<char, 16 << 10> compressed_;
  std::string_view loaded_;     // The part of compressed_ that the decoder has yet to take.
  std::uint64_t next_bit_ = 0;  // Where the next load() begins.

  std::unique_ptr<char[]> text_;
  std::string_view unread_;    // The part of text_ that read() has yet to give.
  std::uint64_t to_come_ = 0;  // The bytes of a long block that are not yet in text_.
};

}  // namespace splitmr
