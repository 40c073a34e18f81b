// Turning text in other encodings into UTF-8, through iconv. Nothing is guessed.
#pragma once

#include <splitmr/source.h>

#include <memory>
#include <string>
#include <string_view>

namespace splitmr {

// The encoding that a UTF-16 or UTF-32 byte order mark at the start of `head` selects, else
// nothing. Four bytes are enough.
std::string_view encoding_of_mark(std::string_view head);

// Throws a UsageError unless iconv knows `encoding`.
void check_encoding(const std::string& encoding);

// `encoding`; or nothing if it is UTF-8, which needs no decoding, so that its files can be split.
std::string encoding_to_decode(const std::string& encoding);

// Decodes `bytes`: as its byte order mark says, else as `encoding`, else (if that is empty) not at
// all. A mark is not passed on from decoded text. Bad input throws, naming `path` and the offset.
std::unique_ptr<Source> decode_text(std::unique_ptr<Source> bytes, const std::string& encoding,
                                    const std::string& path);

}  // namespace splitmr
