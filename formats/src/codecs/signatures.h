// File signatures: what a file's first bytes say that it is. One table serves to choose a codec,
// and to know a file that is not text.
#pragma once

#include <splitmr/codec.h>

#include <string_view>

namespace splitmr {

// How much of a file's start is looked at.
inline constexpr std::size_t head_size = 1024;

// The control characters that text does without. NUL, Hive's 1 to 3, and 28 to 31 part fields, and
// ESC colours logs.
inline bool is_foreign_to_text(char32_t c) { return (c >= 4 && c <= 8) || (c >= 14 && c <= 26); }

struct Signature {
  std::string_view start;  // ? stands for any byte
  std::string_view what;   // "a PDF file"
  Codec codec = Codec::none;
  // Text may start with the same letters. If so, this tells the two apart.
  bool (*confirms)(std::string_view head) = nullptr;
  bool has_members = false;       // that can be read
  std::string_view decompressor;  // for a codec that splitmr lacks: a command that prints the text
};

// Null if there is none. More bytes in `head` never undo a match.
const Signature* signature_of(std::string_view head);

// "UTF-16LE" or its like, if `head` is such text with no byte order mark; else nothing. `head` has
// head_size bytes, or is the whole file.
std::string_view unmarked_encoding_of(std::string_view head);

}  // namespace splitmr
