// bzip2 streams, through libbz2.
#include <bzlib.h>

#include "codecs/bzip2_block.h"
#include "codecs/coder.h"

namespace splitmr {
namespace {

constexpr int level = 9;  // Blocks of 900 kB, as bzip2 and Hadoop write them.

class Bzip2Decoder final : public Coder {
 public:
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  Step step(Flow& flow) override {
    // libbz2 has no reset, so each stream gets a new state.
    if (stream_.state == nullptr) check_allocated(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK);
    const int status = drive(stream_, flow, BZ2_bzDecompress);
    check_allocated(status != BZ_MEM_ERROR);
    if (status == BZ_OK) return Step::more;
    BZ2_bzDecompressEnd(&stream_);
    return status == BZ_STREAM_END ? Step::ended : Step::damaged;
  }

 private:
  bz_stream stream_{};
};

class Bzip2Encoder final : public Coder {
 public:
  Bzip2Encoder() { check_allocated(BZ2_bzCompressInit(&stream_, level, 0, 0) == BZ_OK); }
  ~Bzip2Encoder() override { BZ2_bzCompressEnd(&stream_); }

  Step step(Flow& flow) override {
    const int action = flow.last ? BZ_FINISH : BZ_RUN;
    const int status =
        drive(stream_, flow, [&](bz_stream* s) { return BZ2_bzCompress(s, action); });
    if (status == BZ_STREAM_END) return Step::ended;
    return status < 0 ? Step::damaged : Step::more;
  }

 private:
  bz_stream stream_{};
};

}  // namespace

// libbz2's manual gives 3,700 kB to unpack at level 9, and 7,600 kB to pack.
constinit const Library bzip2_library{
    .decoder = [](std::uint64_t) -> std::unique_ptr<Coder> {
      return std::make_unique<Bzip2Decoder>();
    },
    .decoder_memory = [](const File&) -> std::uint64_t {
      return (4 << 20) + Bzip2Block::text_room;
    },
    .encoder = []() -> std::unique_ptr<Coder> { return std::make_unique<Bzip2Encoder>(); },
    .encoder_memory = 8 << 20,
};

}  // namespace splitmr
