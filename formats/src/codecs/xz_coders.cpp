// xz, through liblzma.
#include <lzma.h>

#include <algorithm>
#include <array>

#include "codecs/coder.h"

namespace splitmr {
namespace {

// liblzma joins the streams of a file itself, with the padding that xz allows between them.
class XzDecoder final : public Coder {
 public:
  explicit XzDecoder(std::uint64_t memory) {
    check_allocated(lzma_stream_decoder(&stream_, memory, LZMA_CONCATENATED) == LZMA_OK);
  }
  ~XzDecoder() override { lzma_end(&stream_); }

  std::uint64_t memory_wanted() const { return lzma_memusage(&stream_); }

  Step step(Flow& flow) override {
    const lzma_action action = flow.last ? LZMA_FINISH : LZMA_RUN;
    const lzma_ret status =
        drive(stream_, flow, [&](lzma_stream* s) { return lzma_code(s, action); });
    check_allocated(status != LZMA_MEM_ERROR);
    if (status == LZMA_STREAM_END) return Step::ended;
    if (status == LZMA_MEMLIMIT_ERROR) return Step::over_memory;
    return status == LZMA_OK || status == LZMA_BUF_ERROR ? Step::more : Step::damaged;
  }

 private:
  lzma_stream stream_{};
};

// A decoder with no memory stops at the first block's header, and says what it would need. Later
// streams go unseen, so the answer is never less than what xz's default level takes.
std::uint64_t decoder_memory(const ReadAt& read_at) {
  std::array<char, 2048> head;
  std::array<char, 1> room;
  Flow flow{.in = {head.data(), read_at(0, head)}, .out = room};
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
};

}  // namespace splitmr
