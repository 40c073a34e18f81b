// Acting on an input's first bytes: they may choose its codec and its encoding, or get it refused.
// A file is looked at when it is listed, and a pipe when it is opened.
#pragma once

#include <splitmr/listing.h>

#include <memory>

namespace splitmr {

// For what cannot be looked at ahead. It is enough for any codec at its default level.
inline constexpr std::uint64_t usual_decompressor_memory = 10 << 20;

// Opens the file and completes `input`. Throws if it cannot be read, or is not the text that the
// job wants. To look inside a compressed file takes at most `memory`.
void inspect_file(InputFile& input, std::uint64_t memory);

// The same for a member of an archive, which `bytes` gives.
void inspect_member(InputFile& input, std::unique_ptr<Source> bytes, std::uint64_t memory);

// The same for a pipe. Returns `bytes`, decompressed within `memory` if they are compressed.
std::unique_ptr<Source> inspect_pipe(const InputFile& input, std::unique_ptr<Source> bytes,
                                     std::uint64_t memory);

}  // namespace splitmr
