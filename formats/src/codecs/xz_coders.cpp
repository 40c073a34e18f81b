// xz, through liblzma.
#include <lzma.h>

#include <algorithm>
#include <array>

#include "codecs/coder.h"

namespace splitmr {
namespace {

// xz's own default, 6, takes 94 MiB for each part being written; this one takes 17 MiB.
constexpr std::uint32_t preset = 2;

class XzCoder : public Coder {
 public:
  ~XzCoder() override { lzma_end(&stream_); }

  Step step(Flow& flow) override {
    const lzma_action action = flow.last ? LZMA_FINISH : LZMA_RUN;
    const lzma_ret status =
        drive(stream_, flow, [&](lzma_stream* s) { return lzma_code(s, action); });
    check_allocated(status != LZMA_MEM_ERROR);
    if (status == LZMA_STREAM_END) return Step::ended;
    if (status == LZMA_MEMLIMIT_ERROR) return Step::over_memory;
    return status == LZMA_OK || status == LZMA_BUF_ERROR ? Step::more : Step::damaged;
  }

 protected:
  lzma_stream stream_{};
};

// liblzma joins the streams of a file itself, with the padding that xz allows between them.
class XzDecoder final : public XzCoder {
 public:
  explicit XzDecoder(std::uint64_t memory) {
    check_allocated(lzma_stream_decoder(&stream_, memory, LZMA_CONCATENATED) == LZMA_OK);
  }

  std::uint64_t memory_wanted() const { return lzma_memusage(&stream_); }
};

class XzEncoder final : public XzCoder {
 public:
  XzEncoder() { check_allocated(lzma_easy_encoder(&stream_, preset, LZMA_CHECK_CRC64) == LZMA_OK); }
};

// A decoder with no memory stops at the first block's header, and says what it would need. Later
// streams go unseen, so the answer is never less than what xz's default level takes.
std::uint64_t decoder_memory(const File& file) {
  std::array<char, 2048> head;
  std::array<char, 1> room;
  Flow flow{.in = {head.data(), file.read_at(0, head)}, .out = room};
  XzDecoder decoder(1);
  const std::uint64_t wanted =
      decoder.step(flow) == Step::over_memory ? decoder.memory_wanted() : 0;
  return std::max<std::uint64_t>(wanted, 9 << 20);
}

}  // namespace

constinit const Library xz_library{
    .decoder = [](std::uint64_t memory) -> std::unique_ptr<Coder> {
      return std::make_unique<XzDecoder>(memory);
    },
    .decoder_memory = decoder_memory,
    .encoder = []() -> std::unique_ptr<Coder> { return std::make_unique<XzEncoder>(); },
    .encoder_memory = 17 << 20,
};

}  // namespace splitmr
