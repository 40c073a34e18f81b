// bzip2 streams, through libbz2.
#include <bzlib.h>

#include "codecs/bzip2_block.h"
#include "codecs/coder.h"

namespace splitmr {
namespace {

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

}  // namespace

// libbz2's manual gives 3,700 kB to unpack at level 9.
constinit const Library bzip2_library{
    .decoder = [](std::uint64_t) -> std::unique_ptr<Coder> {
      return std::make_unique<Bzip2Decoder>();
    },
    .decoder_memory = [](const ReadAt&) -> std::uint64_t {
      return (4 << 20) + Bzip2Block::text_room;
    },
};

}  // namespace splitmr
