// libbz2 reads only streams, so a block is made into one: a header, then the block's bits shifted
// to a byte boundary. A block does not state its length, and libbz2 does not tell where it ended.
// But libbz2 gives no text before it has a block's last bit. So it is fed from marker to marker
// until text comes: the markers before that were false ones, and this one is the block's end.
#include "codecs/bzip2_block.h"

#include <algorithm>

#include "codecs/bzip2_markers.h"

namespace splitmr {
namespace {

// 900,000 symbols of at most 20 bits, and more than enough for their tables.
constexpr std::uint64_t longest_block_bits = 20'000'000;

}  // namespace

std::optional<std::uint64_t> read_bits(const File& file, std::uint64_t bit, int count) {
  std::array<char, 8> bytes;
  const std::size_t size = file.read_at(bit / 8, bytes);
  if (bit % 8 + count > size * 8) return std::nullopt;
  return bits_at({bytes.data(), size}, bit % 8, count);
}

std::optional<std::uint64_t> next_bzip2_marker(const File& file, std::uint64_t from_bit,
                                               std::uint64_t until_bit) {
  constexpr std::uint64_t window = 16 << 10;
  constexpr std::uint64_t overlap = bzip2_marker_bits / 8;
  std::array<char, window + overlap> bytes;
  while (from_bit < until_bit) {
    const std::uint64_t start = from_bit / 8;
    const std::uint64_t wanted = std::min(window, (until_bit + 7) / 8 - start) + overlap;
    const std::size_t size = file.read_at(start, {bytes.data(), wanted});
    if (const auto found = find_bzip2_marker({bytes.data(), size}, from_bit % 8)) {
      if (start * 8 + *found >= until_bit) break;
      return start * 8 + *found;
    }
    if (size < wanted) break;
    from_bit = (start + window) * 8;
  }
  return std::nullopt;
}

bool Bzip2Block::open(std::uint64_t bit) {
  if (read_bits(file_, bit, bzip2_marker_bits) != bzip2_block_marker) return false;
  if (!text_) text_ = std::make_unique_for_overwrite<char[]>(text_capacity);
  first_bit_ = end_bit_ = bit;
  size_ = to_come_ = 0;
  unread_ = {};
  rewind();

  while (size_ == 0) {
    const auto marker = next_bzip2_marker(file_, end_bit_ + 1, bit + longest_block_bits);
    if (!marker) return false;
    end_bit_ = *marker;
    for (std::optional<std::size_t> count = text_capacity; count == text_capacity;
         size_ += *count) {
      count = decompress_until(end_bit_);
      if (!count) return false;
    }
  }
  // libbz2 objects to these bits unless the block ended exactly at the marker.
  if (decompress_until(end_bit_ + bzip2_marker_bits) != 0U) return false;

  if (size_ <= text_capacity) {
    unread_ = {text_.get(), size_};
  } else {
    to_come_ = size_;
    rewind();
  }
  return true;
}

std::size_t Bzip2Block::read(std::span<char> into) {
  if (unread_.empty() && to_come_ > 0) {
    unread_ = {text_.get(), decompress_until(end_bit_).value_or(0)};
    if (unread_.size() != std::min<std::uint64_t>(to_come_, text_capacity)) {
      throw_cannot_unpack(file_.name(), "it changed while it was read", "Run the job again.");
    }
    to_come_ -= unread_.size();
  }
  const std::size_t count = unread_.copy(into.data(), into.size());
  unread_.remove_prefix(count);
  return count;
}

void Bzip2Block::rewind() {
  decoder_ = make_decoder(Codec::bzip2, unlimited);
  loaded_ = "BZh9";  // The block's own level is not known, and the highest admits them all.
  next_bit_ = first_bit_;
}

// The next of the bits before `until_bit`, as whole bytes: so up to seven bits more.
std::string_view Bzip2Block::load(std::uint64_t until_bit) {
  const std::size_t size =
      std::min<std::uint64_t>(compressed_.size() - 1, (until_bit - next_bit_ + 7) / 8);
  const std::span<char> bytes(compressed_.data(), size + 1);
  std::ranges::fill(bytes.subspan(file_.read_at(next_bit_ / 8, bytes)), '\0');
  const int shift = next_bit_ % 8;
  for (std::size_t i = 0; i < size; ++i) {
    const unsigned pair =
        static_cast<unsigned char>(bytes[i]) << 8 | static_cast<unsigned char>(bytes[i + 1]);
    bytes[i] = static_cast<char>(pair >> (8 - shift));
  }
  next_bit_ += size * 8;
  return {bytes.data(), size};
}

// Fills text_ as far as the bits before `until_bit` allow. Nothing means that they are damaged.
std::optional<std::size_t> Bzip2Block::decompress_until(std::uint64_t until_bit) {
  Flow flow{.in = loaded_, .out = {text_.get(), text_capacity}};
  do {
    if (flow.in.empty() && next_bit_ < until_bit) flow.in = load(until_bit);
    if (decoder_->step(flow) != Step::more) return std::nullopt;
  } while (!flow.out.empty() && (!flow.in.empty() || next_bit_ < until_bit));
  loaded_ = flow.in;
  return text_capacity - flow.out.size();
}

}  // namespace splitmr
