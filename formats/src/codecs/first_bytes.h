// Acting on an input's first bytes: they may choose its codec and its encoding, or get it refused.
// A file is looked at when it is listed, and a pipe when it is opened.
#pragma once

#include <splitmr/listing.h>

#include <memory>

namespace splitmr {

// For what cannot be looked at ahead. It is enough for any codec at its default level.
inline constexpr std::uint64_t usual_decompressor_memory = 10 << 20;

// Completes `input` from its first bytes. Throws if it cannot be read, or is not the text that the
// job wants. Decompressing takes at most `memory`.
//
// A pipe or a member of an archive comes as `stream`, and the result is its decompressed bytes.
// With no `stream`, the file is opened by its path, and the result is null. Only such a file can
// be Parquet.
std::unique_ptr<Source> inspect(InputFile& input, std::uint64_t memory,
                                std::unique_ptr<Source> stream = nullptr,
                                bool may_be_parquet = false);

}  // namespace splitmr
