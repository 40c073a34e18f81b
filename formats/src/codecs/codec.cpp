// The table of codecs, and of the compressed formats that splitmr refuses rather than reads as
// text.
#include <fmt/format.h>
#include <splitmr/codec.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>

#include "codecs/coder.h"
#include "codecs/not_text.h"

namespace splitmr {
namespace {

struct Supported {
  Codec codec;
  std::string_view name;
  std::string_view suffix;
};

constexpr std::array<Supported, 8> supported{{
    {Codec::gzip, "gzip", ".gz"},
    {Codec::deflate, "deflate", ".deflate"},
    {Codec::bzip2, "bzip2", ".bz2"},
    {Codec::zstd, "zstd", ".zst"},
    {Codec::xz, "xz", ".xz"},
    {Codec::snappy, "Snappy", ".snappy"},
    {Codec::lz4, "LZ4", ".lz4"},
    {Codec::none, "none", ""},  // Last, because every path ends with its suffix.
}};

struct Refused {
  std::string_view suffix;
  std::string_view decompressor;  // A command that writes the text to its standard output.
};

constexpr std::array<Refused, 8> refused{{
    {".7z", "7z x -so"},
    {".br", "brotli -dc"},
    {".lz", "lzip -dc"},
    {".lzma", "xz -dc"},
    {".lzo", "lzop -dc"},
    {".lzo_deflate", "hadoop fs -text"},
    {".rar", "unrar p -inul"},
    {".Z", "gzip -dc"},
}};

const Supported& row_of(Codec codec) {
  return *std::ranges::find(supported, codec, &Supported::codec);
}

}  // namespace

bool has_suffix(std::string_view path, std::string_view suffix) {
  return path.size() >= suffix.size() &&
         std::equal(suffix.rbegin(), suffix.rend(), path.rbegin(), [](char wanted, char c) {
           return c == wanted || (c >= 'A' && c <= 'Z' && c - 'A' + 'a' == wanted);
         });
}

Codec codec_of(std::string_view path) {
  const auto fits = [&](const Supported& row) { return has_suffix(path, row.suffix); };
  return std::ranges::find_if(supported, fits)->codec;
}

std::string_view codec_name(Codec codec) { return row_of(codec).name; }

std::string_view codec_suffix(Codec codec) { return row_of(codec).suffix; }

std::string_view without_codec_suffix(std::string_view path) {
  return path.substr(0, path.size() - codec_suffix(codec_of(path)).size());
}

void refuse_unsupported_codec(const InputFile& input) {
  for (const auto& [suffix, decompressor] : refused) {
    if (!has_suffix(input.path, suffix)) continue;
    throw NotText(input,
                  fmt::format("cannot unpack {}: splitmr does not read {} files",
                              input_name(input.path), suffix),
                  {.decompressor = decompressor});
  }
}

void throw_cannot_unpack(std::string_view path, std::string_view cause, std::string_view remedy) {
  throw Error::shareable(fmt::format("cannot unpack {}: {}. {}", input_name(path), cause, remedy));
}

void throw_wrong_format(std::string_view path, Codec codec) {
  throw_cannot_unpack(
      path, fmt::format("it is not {} data, or its start is damaged", codec_name(codec)),
      codec_of(path) == codec
          ? fmt::format("If it is plain text, or gzip, bzip2, zstd or xz data, take {} off its "
                        "name. If not, replace it with a valid copy.",
                        codec_suffix(codec))
          : "If it only starts like such data, add --binary.");
}

}  // namespace splitmr
