// gzip and Hadoop's .deflate, through zlib. They differ only in header and checksum.
#include <zlib.h>

#include "codecs/coder.h"

namespace splitmr {
namespace {

// zlib takes the choice of header as an addition to the window's size.
constexpr int zlib_header = MAX_WBITS;
constexpr int gzip_header = MAX_WBITS + 16;

class ZlibCoder : public Coder {
 protected:
  static Step step_of(int status) {
    check_allocated(status != Z_MEM_ERROR);
    if (status == Z_STREAM_END) return Step::ended;
    return status == Z_OK || status == Z_BUF_ERROR ? Step::more : Step::damaged;
  }

  z_stream stream_{};
};

class Inflater final : public ZlibCoder {
 public:
  explicit Inflater(int header) { check_allocated(inflateInit2(&stream_, header) == Z_OK); }
  ~Inflater() override { inflateEnd(&stream_); }

  Step step(Flow& flow) override {
    const int status = drive(stream_, flow, [](z_stream* s) { return inflate(s, Z_NO_FLUSH); });
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return step_of(status);
  }
};

class Deflater final : public ZlibCoder {
 public:
  explicit Deflater(int header) {
    constexpr int default_memory_level = 8;
    check_allocated(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, header,
                                 default_memory_level, Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ~Deflater() override { deflateEnd(&stream_); }

  Step step(Flow& flow) override {
    const int flush = flow.last ? Z_FINISH : Z_NO_FLUSH;
    return step_of(drive(stream_, flow, [&](z_stream* s) { return deflate(s, flush); }));
  }
};

template <int header>
constexpr Library zlib_library{
    .decoder = [](std::uint64_t) -> std::unique_ptr<Coder> {
      return std::make_unique<Inflater>(header);
    },
    .decoder_memory = [](const File&) -> std::uint64_t { return 64 << 10; },
    .encoder = []() -> std::unique_ptr<Coder> { return std::make_unique<Deflater>(header); },
    .encoder_memory = 320 << 10,
};

}  // namespace

constinit const Library gzip_library = zlib_library<gzip_header>;
constinit const Library deflate_library = zlib_library<zlib_header>;

}  // namespace splitmr
