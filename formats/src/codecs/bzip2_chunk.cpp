// Reading one chunk of a bzip2 file, while other threads read the others.
//
// A file is a row of streams, and only their starts lie on byte boundaries:
//
//     "BZh9"  [block marker, CRC, compressed text]...  end marker, CRC of the CRCs, padding
//
// A chunk in mid-file searches its range for the first marker that opens a valid block, and from
// there follows the file's structure. It cannot tell a damaged block from a false marker, and
// passes over both. That is safe because no chunk says what it owns until it has also checked the
// first block that it does not own. The first chunk thus vouches for the place where the second
// starts, the second for the third, and damage anywhere fails the chunk that comes before it.
//
// A block that is missing altogether shows only in its stream's CRC. The one chunk that passes a
// stream's header checks that, and reads on through the stream's markers if it must.
#include <fmt/format.h>
#include <splitmr/codec.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>
#include <bit>

#include "codecs/bzip2_block.h"
#include "codecs/bzip2_markers.h"

namespace splitmr {
namespace {

constexpr int header_bits = 32;
constexpr int crc_bits = 32;

// Each costs an attempt at unpacking. Chance gives one in 35 TB, and odd text a few in a block.
constexpr int most_false_markers = 64;

[[noreturn]] void throw_damaged(const File& file, std::uint64_t bit) {
  throw_cannot_unpack(file.name(), fmt::format("its bzip2 data is damaged or cut off after byte {}",
                                               with_commas(bit / 8)));
}

// Follows the structure around the blocks: the streams' headers, ends and checksums.
class Walk {
 public:
  explicit Walk(const File& file) : file_(file) {}

  // Where the first block begins, if the file has one.
  std::optional<std::uint64_t> first_block() { return enter_stream(0) ? settle() : std::nullopt; }

  // Where the block begins that follows the one at [first_bit, end_bit), if there is one.
  std::optional<std::uint64_t> block_after(std::uint64_t first_bit, std::uint64_t end_bit) {
    if (crc_) crc_ = std::rotl(*crc_, 1) ^ take(first_bit + bzip2_marker_bits, crc_bits);
    bit_ = end_bit;
    return settle();
  }

  // Checks the CRC of the present stream, if the walk saw it begin. It uses `block` to unpack.
  void check_rest_of_stream(Bzip2Block& block) const {
    if (!crc_ || markers_add_up(nullptr) || markers_add_up(&block)) return;
    throw_wrong_checksum();
  }

 private:
  // Without `block` this takes every marker for a true one, which is fast and nearly always right.
  bool markers_add_up(Bzip2Block* block) const {
    std::uint32_t crc = crc_.value_or(0);
    std::uint64_t bit = bit_;
    while (take(bit, bzip2_marker_bits) == bzip2_block_marker) {
      crc = std::rotl(crc, 1) ^ take(bit + bzip2_marker_bits, crc_bits);
      if (block != nullptr && !block->open(bit)) throw_damaged(file_, bit);
      const auto next =
          block != nullptr ? block->end_bit() : next_bzip2_marker(file_, bit + 1, unlimited / 2);
      if (!next) throw_damaged(file_, bit);
      bit = *next;
    }
    return take(bit, bzip2_marker_bits) == bzip2_end_marker &&
           take(bit + bzip2_marker_bits, crc_bits) == crc;
  }

  [[noreturn]] void throw_wrong_checksum() const {
    throw_cannot_unpack(file_.name(),
                        "one of its bzip2 streams has the wrong checksum, or lacks a block");
  }

  bool has_only_zeros_from(std::uint64_t offset) const {
    std::array<char, 4 << 10> bytes;
    for (; const std::size_t count = file_.read_at(offset, bytes); offset += count) {
      if (std::string_view(bytes.data(), count).find_first_not_of('\0') < count) return false;
    }
    return true;
  }

  std::uint64_t take(std::uint64_t bit, int count) const {
    const auto bits = read_bits(file_, bit, count);
    if (!bits) throw_damaged(file_, bit);
    return *bits;
  }

  // False at the end of the file, which may be padded.
  bool enter_stream(std::uint64_t bit) {
    if (bit == 0 ? !read_bits(file_, bit, 8) : has_only_zeros_from(bit / 8)) return false;
    const std::uint64_t header = read_bits(file_, bit, header_bits).value_or(0);
    if (header < 0x425A6831 || header > 0x425A6839) {  // "BZh1" to "BZh9"
      if (bit == 0) throw_wrong_format(file_.name(), Codec::bzip2);
      throw_damaged(file_, bit);
    }
    bit_ = bit + header_bits;
    crc_ = 0;
    return true;
  }

  // Moves past the ends of streams, and past empty streams.
  std::optional<std::uint64_t> settle() {
    while (take(bit_, bzip2_marker_bits) == bzip2_end_marker) {
      const std::uint64_t stated_crc = take(bit_ + bzip2_marker_bits, crc_bits);
      if (crc_ && crc_ != stated_crc) throw_wrong_checksum();
      if (!enter_stream((bit_ + bzip2_marker_bits + crc_bits + 7) / 8 * 8)) return std::nullopt;
    }
    return bit_;
  }

  const File& file_;
  std::uint64_t bit_ = 0;
  std::optional<std::uint32_t> crc_;  // Of the stream so far, if the walk began before it.
};

class Bzip2Chunk final : public Source {
 public:
  Bzip2Chunk(const File& file, std::uint64_t start, std::uint64_t end)
      : file_(file), end_bit_(std::min(end, unlimited / 16) * 8), walk_(file), block_(file) {
    if (start == 0) {
      block_bit_ = walk_.first_block();
      open_block();
    } else {
      block_bit_ = search(start * 8, end_bit_);
    }
    if (!block_bit_) owned_ = 0;
  }

  std::size_t read(std::span<char> into) override {
    for (; block_bit_; next_block()) {
      if (const std::size_t count = block_.read(into)) return count;
    }
    return 0;
  }

  std::uint64_t owned() const override { return owned_; }

 private:
  // Opens the first valid block that begins in the range, other than the file's first.
  std::optional<std::uint64_t> search(std::uint64_t from_bit, std::uint64_t until_bit) {
    int false_markers = 0;
    for (auto bit = next_bzip2_marker(file_, from_bit, until_bit); bit;
         bit = next_bzip2_marker(file_, *bit + 1, until_bit)) {
      if (read_bits(file_, *bit, bzip2_marker_bits) != bzip2_block_marker) continue;
      if (*bit % 8 == 0 && bit == Walk(file_).first_block()) continue;
      if (block_.open(*bit)) return bit;
      if (++false_markers > most_false_markers) throw_unsplittable();
    }
    return std::nullopt;
  }

  void open_block() {
    if (block_bit_ && !block_.open(*block_bit_)) throw_damaged(file_, *block_bit_);
  }

  void next_block() {
    unpacked_ += block_.size();
    const std::uint64_t last_end_bit = block_.end_bit();
    block_bit_ = walk_.block_after(*block_bit_, last_end_bit);
    const bool leaving = owned_ == unlimited && (!block_bit_ || *block_bit_ >= end_bit_);
    // A whole block can be hidden in the bits of another, and a later chunk would take it for text.
    if (leaving && search(end_bit_, block_bit_.value_or(last_end_bit))) throw_unsplittable();
    if (leaving && block_bit_) walk_.check_rest_of_stream(block_);
    open_block();
    if (leaving) owned_ = unpacked_;
  }

  [[noreturn]] void throw_unsplittable() const {
    throw_cannot_unpack(file_.name(), "it is damaged, or its compressed data imitates bzip2 blocks",
                        "If `bzip2 -t` finds it valid, add --no-split.");
  }

  const File& file_;
  std::uint64_t end_bit_;
  Walk walk_;
  Bzip2Block block_;
  std::optional<std::uint64_t> block_bit_;  // Where block_ begins; nothing at the end.
  std::uint64_t unpacked_ = 0;              // The length of the blocks before block_.
  std::uint64_t owned_ = unlimited;
};

}  // namespace

std::unique_ptr<Source> decompress_bzip2_chunk(const File& file, std::uint64_t start,
                                               std::uint64_t end) {
  return std::make_unique<Bzip2Chunk>(file, start, end);
}

}  // namespace splitmr
