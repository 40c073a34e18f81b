// gzip through ISA-L, which is five times as fast as zlib (wordcount prose.txt.gz in bench/).
// Hadoop's .deflate goes through zlib, since ISA-L reads past the end of such a stream and into the
// next.
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "codecs/coder.h"

namespace splitmr {
namespace {

class GzipDecoder final : public Coder {
 public:
  GzipDecoder() { isal_inflate_init(&state_); }

  Step step(Flow& flow) override {
    if (!has_header_) {
      // isal_inflate() would lose its place in a header that comes in two reads.
      const int status =
          drive(state_, flow, [&](auto* state) { return isal_read_gzip_header(state, &header_); });
      if (status != ISAL_DECOMP_OK) return status == ISAL_END_INPUT ? Step::more : Step::damaged;
      has_header_ = true;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (drive(state_, flow, isal_inflate) != ISAL_DECOMP_OK) return Step::damaged;
    if (state_.block_state != ISAL_BLOCK_FINISH) return Step::more;
    isal_inflate_reset(&state_);
    header_ = {};
    has_header_ = false;
    return Step::ended;
  }

 private:
  inflate_state state_;
  isal_gzip_header header_{};
  bool has_header_ = false;
};

class DeflateDecoder final : public Coder {
 public:
  DeflateDecoder() { check_allocated(inflateInit(&stream_) == Z_OK); }
  ~DeflateDecoder() override { inflateEnd(&stream_); }

  Step step(Flow& flow) override {
    const int status = drive(stream_, flow, [](z_stream* s) { return inflate(s, Z_NO_FLUSH); });
    check_allocated(status != Z_MEM_ERROR);
    if (status != Z_STREAM_END)
      return status == Z_OK || status == Z_BUF_ERROR ? Step::more : Step::damaged;
    inflateReset(&stream_);
    return Step::ended;
  }

 private:
  z_stream stream_{};
};

template <class Decoder>
constexpr Library library{
    .decoder = [](std::uint64_t) -> std::unique_ptr<Coder> { return std::make_unique<Decoder>(); },
    .decoder_memory = [](const ReadAt&) -> std::uint64_t { return 128 << 10; },
};

}  // namespace

constinit const Library gzip_library = library<GzipDecoder>;
constinit const Library deflate_library = library<DeflateDecoder>;

}  // namespace splitmr
