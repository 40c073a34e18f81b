// Writes a pattern in PCRE2's syntax, so that PCRE2 finds what RE2 would, and counts its work.
#pragma once

#include <string>
#include <string_view>

#include "text/pattern_syntax.h"

namespace splitmr {

// `is_unicode` chooses Unicode's \w, \d, \s and \b, which are slower than ASCII's.
std::string pcre2_pattern(const PatternSource& source, bool is_unicode);

// False for the few patterns that the libraries read differently however they are written.
bool libraries_agree_on(const PatternSource& source);

// False if the text has a character that came after Unicode 14. PCRE2, RE2 and ICU each have their
// own tables, of that version or a later one, so they may disagree on its class.
bool libraries_know(std::string_view escaped_text);

}  // namespace splitmr
