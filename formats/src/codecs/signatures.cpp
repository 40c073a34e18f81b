#include "codecs/signatures.h"

#include <algorithm>
#include <array>

namespace splitmr {
namespace {

using namespace std::string_view_literals;

bool is_not_text(std::string_view head) { return std::ranges::any_of(head, is_foreign_to_text); }

// A position in a block, which is less than 900,000, follows the block's marker and checksum.
bool opens_a_bzip2_block(std::string_view head) {
  return head.size() > 14 && static_cast<unsigned char>(head[14]) <= 900'000 >> 17;
}

// A PDF file can be all ASCII. Its version ends a line, and a comment or an object starts the next.
bool opens_a_pdf(std::string_view head) {
  if (head.find(" 0 obj") != std::string_view::npos) return true;
  const std::size_t next = head.find_first_not_of(" \r\n", "%PDF-1.0"sv.size());
  return next != std::string_view::npos && (head[next - 1] == '\n' || head[next - 1] == '\r') &&
         (head[next] == '%' || head.find(" obj", next) < head.find_first_of("\r\n", next));
}

bool has_a_sequence_version(std::string_view head) { return head[3] >= 1 && head[3] <= 6; }

bool opens_a_tar(std::string_view head) {
  return head.size() > 256 && head.substr(256).starts_with("\0ustar"sv);
}

// The first block's length follows, as four bytes of which the last is 0 or little more.
bool opens_an_lz4_java_block(std::string_view head) {
  return head.size() > 12 && head[12] >= 0 && head[12] <= 2;
}

constexpr Signature compressed(std::string_view start, std::string_view what,
                               std::string_view decompressor) {
  return {.start = start, .what = what, .decompressor = decompressor};
}

constexpr auto signatures = std::to_array<Signature>({
    {"\x1F\x8B\x08", "gzip data", Codec::gzip},
    {"\x78\x9C", "deflate data", Codec::deflate},
    {"\x78\x01", "deflate data", Codec::deflate, is_not_text},  // at other levels
    {"\x78\x5E", "deflate data", Codec::deflate, is_not_text},
    {"\x78\xDA", "deflate data", Codec::deflate, is_not_text},
    {"BZh?1AY&SY", "bzip2 data", Codec::bzip2, opens_a_bzip2_block},
    {"BZh?\x17rE8P\x90", "bzip2 data", Codec::bzip2},  // of an empty text
    {"\x28\xB5\x2F\xFD", "zstd data", Codec::zstd},
    {"P*M\x18", "zstd data", Codec::zstd},  // as pzstd writes it
    {"\xFD\x37zXZ\0"sv, "xz data", Codec::xz},
    {"\x04\x22\x4D\x18", "lz4 data", Codec::lz4},

    {"\xFF\x06\0\0sNaPpY"sv, "Snappy data that is not in Hadoop's framing"},
    {"\x82SNAPPY\0"sv, "Snappy data in snappy-java's framing"},
    {"LZ4Block", "LZ4 data in lz4-java's framing", Codec::none, opens_an_lz4_java_block},
    {"ZV\x01", "LZF data", Codec::none, is_not_text},
    compressed("\x02\x21\x4C\x18", "LZ4 data in the legacy format", "lz4 -dc"),
    // There is no signature, but a header: options, the dictionary's size, and the text's length.
    compressed("?\0\0??\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0"sv, "lzma data", "xz -dc"),
    compressed("]\0\0????????\0\0\0"sv, "lzma data", "xz -dc"),
    compressed("\x89LZO\0"sv, "lzop data", "lzop -dc"),
    compressed("LZIP\x01", "lzip data", "lzip -dc"),
    compressed("\x1F\x9D", "the output of `compress`", "gzip -dc"),
    {"PK\x03\x04", "a zip archive or an Office document", Codec::none, nullptr, true},
    {"PK\x05\x06", "a zip archive", Codec::none, nullptr, true},
    {"", "a tar archive", Codec::none, opens_a_tar, true},
    compressed("7z\xBC\xAF\x27\x1C", "a 7z archive", "7z x -so"),
    compressed("Rar!\x1A\x07", "a RAR archive", "unrar p -inul"),

    {"SEQ?", "a SequenceFile", Codec::none, has_a_sequence_version},
    {"PAR1", "a Parquet file", Codec::none, is_not_text},
    {"PARE", "an encrypted Parquet file", Codec::none, is_not_text},
    {"ORC", "an ORC file", Codec::none, is_not_text},
    {"Obj\x01", "an Avro file", Codec::none, is_not_text},
    {"ARROW1\0\0"sv, "an Arrow file"},
    {"crc\0\0\0"sv, "one of Hadoop's checksum files"},
    {"SQLite format 3\0"sv, "an SQLite database"},
    {"????????DUCK", "a DuckDB database", Codec::none, is_not_text},
    {"\177ELF", "a compiled program"},
    {"!<arch>\n", "a compiled library or a package", Codec::none, is_not_text},
    {"\xCA\xFE\xBA\xBE", "compiled Java"},
    {"??\r\n?\0\0\0"sv, "compiled Python"},
    {"\xDE\x12\x04\x95", "compiled messages"},

    {"%PDF-", "a PDF file", Codec::none, opens_a_pdf},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "an Office document"},
    {"\x89PNG\r\n\x1A\n", "a PNG image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"GIF8?a", "a GIF image", Codec::none, is_not_text},
    {"GIF8?a?\0?\0"sv, "a GIF image"},  // too small, perhaps, for such bytes
    {"BM????\0\0\0\0"sv, "a BMP image"},
    {"II*\0"sv, "a TIFF image"},
    {"MM\0*"sv, "a TIFF image"},
    {"RIFF????WEBPVP8", "a WebP image"},
    {"RIFF????WAVEfmt ", "a sound"},
    {"\0\0\0?ftyp"sv, "a HEIF image or a video"},
    {"\0\0\x01\0?\0"sv, "an icon", Codec::none, is_not_text},
    {"8BPS\0\x01"sv, "a Photoshop image"},
});

}  // namespace

const Signature* signature_of(std::string_view head) {
  const auto fits = [](char wanted, char c) { return wanted == c || wanted == '?'; };
  for (const Signature& signature : signatures) {
    if (std::ranges::equal(signature.start, head.substr(0, signature.start.size()), fits) &&
        (signature.confirms == nullptr || signature.confirms(head))) {
      return &signature;
    }
  }
  return nullptr;
}

}  // namespace splitmr
