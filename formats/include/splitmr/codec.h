// Compression: the codecs, their suffixes, and streams that decompress.
#pragma once

#include <splitmr/file.h>
#include <splitmr/source.h>

#include <memory>
#include <string>
#include <string_view>

namespace splitmr {

struct InputFile;

// The last two are only read.
enum class Codec { none, gzip, deflate, bzip2, zstd, xz, snappy, lz4 };

// A small letter in `suffix` stands for either case, and a capital for itself.
bool has_suffix(std::string_view path, std::string_view suffix);

// By suffix, in any letter case.
Codec codec_of(std::string_view path);
// "gzip"
std::string_view codec_name(Codec codec);
// ".gz", or nothing for Codec::none.
std::string_view codec_suffix(Codec codec);
// "a.csv" for "a.csv.gz".
std::string_view without_codec_suffix(std::string_view path);
// Throws if the suffix is that of a format that splitmr cannot read, such as .7z.
void refuse_unsupported_codec(const InputFile& input);

// Gives all members of `compressed` as one text. No bytes at all are an empty text. Damage,
// truncation, or a member that needs more than `memory` throws an Error that names `path`.
std::unique_ptr<Source> decompress(Codec codec, std::unique_ptr<Source> compressed,
                                   const std::string& path, std::uint64_t memory);

// Reads a bzip2 file from the first block whose marker begins in [start, end), and owns those
// blocks. The file's first block goes to the chunk that starts at 0. Damage anywhere, or a missing
// block, makes some chunk throw. `file` outlives the result.
std::unique_ptr<Source> decompress_bzip2_chunk(const File& file, std::uint64_t start,
                                               std::uint64_t end);

}  // namespace splitmr
