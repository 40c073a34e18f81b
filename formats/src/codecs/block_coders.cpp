// Snappy and LZ4 as Hadoop frames them, and LZ4 as the lz4 command does.
//
// Hadoop's stream is a row of blocks. Each is the length of its text, then pieces until that is
// reached, each after its own compressed length. Lengths are four bytes, the highest first.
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

constexpr std::size_t largest_piece = 4 << 20;  // Hadoop's hold 256 KiB by default.

// Returns the length of the text, or nothing if the piece is damaged or does not fit.
using Decompress = std::optional<std::size_t> (*)(std::string_view piece, std::span<char> output);

std::optional<std::size_t> decompress_snappy(std::string_view piece, std::span<char> output) {
  std::size_t length = 0;
  const bool is_valid = snappy::GetUncompressedLength(piece.data(), piece.size(), &length) &&
                        length <= output.size() &&
                        snappy::RawUncompress(piece.data(), piece.size(), output.data());
  return is_valid ? std::optional(length) : std::nullopt;
}

std::optional<std::size_t> decompress_lz4(std::string_view piece, std::span<char> output) {
  const int length = LZ4_decompress_safe(piece.data(), output.data(), piece.size(), output.size());
  return length >= 0 ? std::optional<std::size_t>(length) : std::nullopt;
}

class BlockDecoder final : public Coder {
 public:
  explicit BlockDecoder(Decompress function) : decompress_(function) {}

  // A block may start with a zero, as padding does. So the whole stream counts as one member.
  Step step(Flow& flow) override {
    if (frames_) return step_frames(flow);
    while (text_.empty()) {
      const std::string_view more = flow.in.substr(0, wanted_ - bytes_.size());
      bytes_ += more;
      flow.in.remove_prefix(more.size());
      if (bytes_.size() < wanted_)
        return flow.last && bytes_.empty() && block_left_ == 0 ? Step::ended : Step::more;
      if (std::exchange(is_first_, false) && decompress_ == decompress_lz4 &&
          bytes_ == "\x04\x22\x4D\x18")
        return start_frames(flow);
      if (!take_bytes()) return Step::damaged;
    }
    const std::size_t count = text_.copy(flow.out.data(), flow.out.size());
    text_.remove_prefix(count);
    flow.out = flow.out.subspan(count);
    return Step::more;
  }

 private:
  // Consumes bytes_, which is a whole piece or a length.
  bool take_bytes() {
    if (std::exchange(is_piece_next_, false)) {
      output_.resize(std::min(block_left_, largest_piece));
      const std::optional<std::size_t> length = decompress_(bytes_, output_);
      if (!length) return false;
      text_ = {output_.data(), *length};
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

  Decompress decompress_;
  bool is_first_ = true;
  bool is_piece_next_ = false;
  std::size_t wanted_ = 4;
  std::size_t block_left_ = 0;
  std::string bytes_;
  std::string output_;
  std::string_view text_;
  std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> frames_{
      nullptr, LZ4F_freeDecompressionContext};
};

}  // namespace

std::unique_ptr<Coder> make_block_decoder(Codec codec) {
  return std::make_unique<BlockDecoder>(codec == Codec::lz4 ? decompress_lz4 : decompress_snappy);
}

}  // namespace splitmr
