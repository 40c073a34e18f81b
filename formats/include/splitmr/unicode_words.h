// Words as Unicode defines them, for text in which Hadoop's five whitespace bytes are not enough.
#pragma once

#include <functional>
#include <string_view>

namespace splitmr {

// Gives the words (UAX #29) of UTF-8 text that hold a letter or digit, case-folded and in NFC.
// A word is valid only during the call. Any thread may call this, and the locale plays no part.
//  - Whitespace, no-break spaces, ':' and '@' always separate words.
//  - Every apostrophe becomes ', and underscores at a word's ends are dropped.
//  - Soft hyphens, joiners and other invisible characters are dropped.
//  - Chinese, Japanese, Thai and their like are cut by ICU's dictionaries.
//  - A byte that is not UTF-8 counts as a letter and is kept, so Latin-1 "caf\xe9" is not "caf".
// Throws Error for a word of over 1,000,000 characters, or a character with over 1,000 marks.
void unicode_words(std::string_view text, const std::function<void(std::string_view)>& found);

// The length of the first pre-token of `text`, which is not empty. These are the matches of
// OpenAI's two patterns (docs/reference/built-in.md), which cover every byte of a text.
std::size_t gpt2_token_length(std::string_view text);
std::size_t cl100k_token_length(std::string_view text);

// Whether a word holds a no-break space or a combining mark.
bool has_unicode_marks(std::string_view word);

}  // namespace splitmr
