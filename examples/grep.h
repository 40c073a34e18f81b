// `splitmr grep`: how often each match of a pattern occurs. JobSpec::top then ranks the counts.
#pragma once

#include <splitmr/pattern.h>
#include <splitmr/splitmr.h>

struct Grep {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  splitmr::Pattern pattern;
  bool puts_match_first = false;
  std::int64_t min_count = 1;

  void map(splitmr::Record line, splitmr::Emitter<Grep>& out) const {
    pattern.find(line.text, [&](std::string_view match) { out.emit(match, 1); });
  }

  void map_block(std::string_view lines, splitmr::Emitter<Grep>& out) const {
    pattern.find_in_lines(lines, [&](std::string_view match) { out.emit(match, 1); });
  }

  void reduce(Key match, splitmr::Values<Grep>& total, splitmr::Output& out) const {
    if (total.front() < min_count) return;
    puts_match_first ? out.write(match, total.front()) : out.write(total.front(), match);
  }
};
