// Snappy and LZ4 as Hadoop frames them, and LZ4 as the lz4 command does.
//
// Hadoop's stream is a row of blocks. Each is the length of its text, then pieces until that is
// reached, each after its own packed length. Lengths are four bytes, the highest first.
#include <lz4.h>
#include <lz4frame.h>
#include <snappy.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "codecs/coder.h"

namespace splitmr {
namespace {

constexpr std::uint64_t memory_needed = 9 << 20;  // The lz4 command's blocks hold 4 MiB.
constexpr std::size_t largest_piece = 4 << 20;    // Hadoop's hold 256 KiB by default.

// Returns the length of the text, or nothing if the piece is damaged or does not fit.
using Unpack = std::optional<std::size_t> (*)(std::string_view piece, std::span<char> room);

std::optional<std::size_t> unpack_snappy(std::string_view piece, std::span<char> room) {
  std::size_t length = 0;
  const bool is_sound = snappy::GetUncompressedLength(piece.data(), piece.size(), &length) &&
                        length <= room.size() &&
                        snappy::RawUncompress(piece.data(), piece.size(), room.data());
  return is_sound ? std::optional(length) : std::nullopt;
}

std::optional<std::size_t> unpack_lz4(std::string_view piece, std::span<char> room) {
  const int length = LZ4_decompress_safe(piece.data(), room.data(), piece.size(), room.size());
  return length >= 0 ? std::optional<std::size_t>(length) : std::nullopt;
}

class BlockDecoder final : public Coder {
 public:
  explicit BlockDecoder(Unpack unpack) : unpack_(unpack) {}

  // A block may start with a zero, as padding does. So the whole stream counts as one member.
  Step step(Flow& flow) override {
    if (frames_) return step_frames(flow);
    while (text_.empty()) {
      const std::string_view more = flow.in.substr(0, wanted_ - bytes_.size());
      bytes_ += more;
      flow.in.remove_prefix(more.size());
      if (bytes_.size() < wanted_)
        return flow.last && bytes_.empty() && block_left_ == 0 ? Step::ended : Step::more;
      if (std::exchange(is_first_, false) && unpack_ == unpack_lz4 && bytes_ == "\x04\x22\x4D\x18")
        return start_frames(flow);
      if (!take_bytes()) return Step::damaged;
    }
    const std::size_t count = text_.copy(flow.out.data(), flow.out.size());
    text_.remove_prefix(count);
    flow.out = flow.out.subspan(count);
    return Step::more;
  }

 private:
  // They are a piece or a length.
  bool take_bytes() {
    if (std::exchange(is_piece_next_, false)) {
      room_.resize(std::min(block_left_, largest_piece));
      const std::optional<std::size_t> length = unpack_(bytes_, room_);
      if (!length) return false;
      text_ = {room_.data(), *length};
      block_left_ -= *length;
      wanted_ = 4;
    } else {
      std::size_t length = 0;
      for (const char byte : bytes_) length = length << 8 | (byte & 0xFF);
      is_piece_next_ = block_left_ > 0;
      (is_piece_next_ ? wanted_ : block_left_) = length;
    }
    bytes_.clear();
    return wanted_ <= largest_piece;
  }

  Step start_frames(Flow& flow) {
    LZ4F_dctx* context = nullptr;
    check_allocated(LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) == 0);
    frames_.reset(context);
    Flow signature{bytes_, flow.out};
    return step_frames(signature);
  }

  Step step_frames(Flow& flow) {
    std::size_t taken = flow.in.size();
    std::size_t given = flow.out.size();
    const std::size_t result =
        LZ4F_decompress(frames_.get(), flow.out.data(), &given, flow.in.data(), &taken, nullptr);
    if (LZ4F_isError(result) != 0) return Step::damaged;
    flow.in.remove_prefix(taken);
    flow.out = flow.out.subspan(given);
    return result == 0 ? Step::ended : Step::more;
  }

  Unpack unpack_;
  bool is_first_ = true;
  bool is_piece_next_ = false;
  std::size_t wanted_ = 4;
  std::size_t block_left_ = 0;
  std::string bytes_;
  std::string room_;
  std::string_view text_;
  std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> frames_{
      nullptr, LZ4F_freeDecompressionContext};
};

template <Unpack unpack>
constexpr Library library{
    .decoder = [](std::uint64_t /*memory*/) -> std::unique_ptr<Coder> {
      return std::make_unique<BlockDecoder>(unpack);
    },
    .decoder_memory = [](const ReadAt& /*read_at*/) { return memory_needed; },
};

}  // namespace

constinit const Library snappy_library = library<unpack_snappy>;
constinit const Library lz4_library = library<unpack_lz4>;

}  // namespace splitmr
