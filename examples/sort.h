// `splitmr sort`: the shuffle sorts by key, so a job that sorts has only to make each line a key.
#pragma once

#include <splitmr/splitmr.h>

struct Sort {
  using Key = std::string_view;
  using Value = splitmr::Nothing;
  static constexpr auto partition = splitmr::by_range;

  void map(splitmr::Record line, splitmr::Emitter<Sort>& out) const { out.emit(line.whole()); }

  void map_block(std::string_view lines, splitmr::Emitter<Sort>& out) const {
    while (!lines.empty()) out.emit(splitmr::take_line(lines));
  }
};
