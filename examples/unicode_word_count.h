// `splitmr wordcount --words unicode`: "Café," and "cafe" with a combining accent are one word.
#pragma once

#include <splitmr/splitmr.h>
#include <splitmr/unicode_words.h>

struct UnicodeWordCount {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  void map(splitmr::Record line, splitmr::Emitter<UnicodeWordCount>& out) const {
    map_block(line.text, out);
  }

  void map_block(std::string_view lines, splitmr::Emitter<UnicodeWordCount>& out) const {
    splitmr::unicode_words(lines, [&](std::string_view word) { out.emit(word, 1); });
  }
};
