// Compressing a text as a row of members, each on its own, so that many threads can share the work.
// Joined, the members are one file, as pigz and pbzip2 write them.
#pragma once

#include <splitmr/codec.h>

#include <cstdint>
#include <string>

namespace splitmr {

struct Member {
  std::string text;
  bool is_first = true;
  bool is_last = false;
  std::uint32_t checksum_before = 1;  // for deflate, whose members make up one stream
};

// The member that follows, with no text yet.
Member member_after(Codec codec, const Member& member);

// `codec` is not Codec::none. The same member always gives the same bytes.
std::string compress(Codec codec, const Member& member);

// How much text each member but the last is to hold.
std::size_t member_bytes(Codec codec);
// The memory that a thread takes to fill and compress one; 0 for Codec::none.
std::uint64_t compressor_memory(Codec codec);

}  // namespace splitmr
