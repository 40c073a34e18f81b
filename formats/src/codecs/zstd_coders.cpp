// Zstandard, through libzstd.
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <bit>

#include "codecs/coder.h"

namespace splitmr {
namespace {

// A decoder holds a frame's window, which libzstd limits by powers of two, and this much besides.
constexpr std::uint64_t decoder_overhead = 1 << 20;
constexpr std::uint64_t smallest_window = 1 << 10;
constexpr std::uint64_t usual_window = 8 << 20;  // The most that levels 1 to 19 use.

std::uint64_t largest_window() {
  return std::uint64_t{1} << ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
}

class ZstdDecoder final : public Coder {
 public:
  explicit ZstdDecoder(std::uint64_t memory) {
    check_allocated(context_ != nullptr);
    const std::uint64_t window =
        std::clamp(memory - std::min(memory, decoder_overhead), smallest_window, largest_window());
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, std::bit_width(window) - 1);
  }

  Step step(Flow& flow) override {
    ZSTD_inBuffer in{flow.in.data(), flow.in.size(), 0};
    ZSTD_outBuffer out{flow.out.data(), flow.out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    flow.in.remove_prefix(in.pos);
    flow.out = flow.out.subspan(out.pos);

    const ZSTD_ErrorCode error = ZSTD_getErrorCode(result);
    check_allocated(error != ZSTD_error_memory_allocation);
    if (error == ZSTD_error_frameParameter_windowTooLarge) return Step::over_memory;
    if (error != ZSTD_error_no_error) return Step::damaged;
    return result == 0 ? Step::ended : Step::more;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

// The window of the file's first frame of data, or 0. The header is read here because libzstd's
// own ZSTD_getFrameHeader() is outside its stable interface.
std::uint64_t first_window(const ReadAt& read_at) {
  constexpr int most_skipped_frames = 64;  // pzstd puts one before each frame of data.
  std::uint64_t offset = 0;
  for (int frame = 0; frame <= most_skipped_frames; ++frame) {
    std::array<char, 18> header{};
    read_at(offset, header);
    const auto byte = [&](int i) -> std::uint64_t { return static_cast<unsigned char>(header[i]); };
    const auto word = [&](int i) {
      return byte(i) | byte(i + 1) << 8 | byte(i + 2) << 16 | byte(i + 3) << 24;
    };
    if (word(0) == ZSTD_MAGICNUMBER) {
      const bool window_is_content = (byte(4) & 0x20) != 0;
      if (!window_is_content) return (8 + byte(5) % 8) << (7 + byte(5) / 8);
      const std::uint64_t size = ZSTD_getFrameContentSize(header.data(), header.size());
      return size == ZSTD_CONTENTSIZE_ERROR ? 0 : size;
    }
    if ((word(0) & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START) break;
    offset += 8 + word(4);
  }
  return 0;
}

}  // namespace

// Later frames go unseen, so the answer is never less than the usual window.
std::uint64_t zstd_decoder_memory(const ReadAt& read_at) {
  return std::bit_ceil(std::clamp(first_window(read_at), usual_window, largest_window())) +
         decoder_overhead;
}

std::unique_ptr<Coder> make_zstd_decoder(std::uint64_t memory) {
  return std::make_unique<ZstdDecoder>(memory);
}

}  // namespace splitmr
