#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <splitmr/detail/compress.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <span>

namespace splitmr {
namespace {

using Output = std::span<char>;
constexpr std::size_t MiB = 1 << 20;

// Each returns the bytes that it wrote, or 0 if it failed.

std::size_t gzip(const Member& member, Output output) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  if (!compressor) return 0;
  return libdeflate_gzip_compress(compressor.get(), member.text.data(), member.text.size(),
                                  output.data(), output.size());
}

// Most readers of a .deflate file stop after its first stream. So each member is only some blocks,
// which end on a byte, and the first and last add the stream's header and checksum.
std::size_t deflate_blocks(const Member& member, Output output) {
  z_stream stream{};
  if (deflateInit2(&stream, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) return 0;
  std::size_t length = std::string_view("\x78\x9C").copy(output.data(), member.is_first ? 2 : 0);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(member.text.data()));
  stream.avail_in = member.text.size();
  stream.next_out = reinterpret_cast<Bytef*>(&output[length]);
  stream.avail_out = output.size() - length;
  const int status = deflate(&stream, member.is_last ? Z_FINISH : Z_SYNC_FLUSH);
  length += stream.total_out;
  deflateEnd(&stream);
  if (status != (member.is_last ? Z_STREAM_END : Z_OK)) return 0;
  if (!member.is_last) return length;
  const std::uint32_t checksum = member_after(Codec::deflate, member).checksum_before;
  for (const int shift : {24, 16, 8, 0}) output[length++] = static_cast<char>(checksum >> shift);
  return length;
}

std::size_t bzip2(const Member& member, Output output) {
  unsigned length = output.size();
  return BZ2_bzBuffToBuffCompress(output.data(), &length, const_cast<char*>(member.text.data()),
                                  member.text.size(), 9, 0, 0) == BZ_OK
             ? length
             : 0;
}

std::size_t zstd(const Member& member, Output output) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) return 0;
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t length = ZSTD_compress2(context.get(), output.data(), output.size(),
                                            member.text.data(), member.text.size());
  return ZSTD_isError(length) != 0 ? 0 : length;
}

// xz's own default, 6, takes 94 MiB for each thread.
std::size_t xz(const Member& member, Output output) {
  std::size_t length = 0;
  return lzma_easy_buffer_encode(2, LZMA_CHECK_CRC64, nullptr,
                                 reinterpret_cast<const std::uint8_t*>(member.text.data()),
                                 member.text.size(), reinterpret_cast<std::uint8_t*>(output.data()),
                                 &length, output.size()) == LZMA_OK
             ? length
             : 0;
}

struct Compressor {
  Codec codec;
  std::size_t (*run)(const Member&, Output);
  std::size_t member_bytes;
  std::size_t library_memory;
};

constexpr std::array<Compressor, 6> compressors{{
    {Codec::none, nullptr, 0, 0},
    {Codec::gzip, gzip, MiB / 2, MiB},
    {Codec::deflate, deflate_blocks, MiB / 2, MiB / 2},
    {Codec::bzip2, bzip2, 880'000, 8 * MiB},  // one block, less what its first step adds
    {Codec::zstd, zstd, MiB, 2 * MiB},
    {Codec::xz, xz, 2 * MiB, 17 * MiB},
}};

const Compressor& compressor_of(Codec codec) {
  return *std::ranges::find(compressors, codec, &Compressor::codec);
}

}  // namespace

Member member_after(Codec codec, const Member& member) {
  Member next{.is_first = false};
  if (codec == Codec::deflate) {
    next.checksum_before =
        libdeflate_adler32(member.checksum_before, member.text.data(), member.text.size());
  }
  return next;
}

std::string compress(Codec codec, const Member& member) {
  // More than any of the libraries says that it may need, so only lack of memory can fail.
  const std::size_t size = member.text.size() + member.text.size() / 32 + 1024;
  const auto output = std::make_unique_for_overwrite<char[]>(size);
  const std::size_t length = compressor_of(codec).run(member, {output.get(), size});
  if (length == 0) throw std::bad_alloc();
  return {output.get(), length};
}

std::size_t member_bytes(Codec codec) { return compressor_of(codec).member_bytes; }

std::uint64_t compressor_memory(Codec codec) {
  return compressor_of(codec).library_memory + 3 * member_bytes(codec);
}

}  // namespace splitmr
