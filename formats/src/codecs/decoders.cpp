// The Coder of each codec. Those whose libraries follow zlib's design are here.
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zlib.h>

#include <algorithm>

#include "codecs/bzip2_block.h"

namespace splitmr {
namespace {

// ISA-L is five times as fast as zlib (wordcount prose.txt.gz in bench/).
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

// Hadoop's .deflate uses zlib, since ISA-L reads past the end of such a stream and into the next.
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
std::uint64_t xz_decoder_memory(const ReadAt& read_at) {
  std::array<char, 2048> head;
  std::array<char, 1> output;
  Flow flow{.in = {head.data(), read_at(0, head)}, .out = output};
  XzDecoder decoder(1);
  const std::uint64_t wanted =
      decoder.step(flow) == Step::over_memory ? decoder.memory_wanted() : 0;
  return std::max<std::uint64_t>(wanted, 9 << 20);
}

}  // namespace

std::unique_ptr<Coder> make_decoder(Codec codec, std::uint64_t memory) {
  if (codec == Codec::gzip) return std::make_unique<GzipDecoder>();
  if (codec == Codec::deflate) return std::make_unique<DeflateDecoder>();
  if (codec == Codec::bzip2) return std::make_unique<Bzip2Decoder>();
  if (codec == Codec::xz) return std::make_unique<XzDecoder>(memory);
  return codec == Codec::zstd ? make_zstd_decoder(memory) : make_block_decoder(codec);
}

std::uint64_t decoder_memory(Codec codec, const ReadAt& read_at) {
  if (codec == Codec::gzip || codec == Codec::deflate) return 128 << 10;
  // libbz2's manual gives 3,700 kB to decompress at level 9.
  if (codec == Codec::bzip2) return (4 << 20) + Bzip2Block::text_capacity;
  if (codec == Codec::xz) return xz_decoder_memory(read_at);
  if (codec == Codec::zstd) return zstd_decoder_memory(read_at);
  return 9 << 20;  // Snappy or LZ4. The lz4 command's blocks hold 4 MiB.
}

}  // namespace splitmr
