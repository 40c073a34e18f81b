// `splitmr wordcount`: how often each word occurs.
#pragma once

#include <splitmr/splitmr.h>
#include <splitmr/unicode_words.h>

struct WordCount {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  std::int64_t min_count = 1;

  void map(splitmr::Record line, splitmr::Emitter<WordCount>& out) const {
    map_block(line.text, out);
  }

  // Line endings are whitespace, so many lines can be mapped at once.
  void map_block(std::string_view lines, splitmr::Emitter<WordCount>& out) const {
    out.emit_each(splitmr::words(lines), 1);
  }

  // The fold has done the adding. The counter is for a hint about --words unicode.
  void reduce(Key word, splitmr::Values<WordCount>& total, splitmr::Output& out) const {
    if (splitmr::has_unicode_marks(word)) ++out.counter("WORDS", "WITH_UNICODE_MARKS");
    if (total.front() >= min_count) out.write(word, total.front());
  }
};
