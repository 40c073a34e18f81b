// `splitmr sort`: the shuffle sorts by key, so a job that sorts has only to make each line a key.
#pragma once

#include <splitmr/splitmr.h>

template <class Line>
struct SortBy {
  using Key = Line;
  using Value = splitmr::Nothing;
  static constexpr auto partition = splitmr::by_range;

  void map(splitmr::Record line, splitmr::Emitter<SortBy>& out) const { out.emit(line.whole()); }

  void map_block(std::string_view lines, splitmr::Emitter<SortBy>& out) const {
    for (const std::string_view line : splitmr::LineRange(lines)) out.emit(line);
  }
};

using Sort = SortBy<std::string_view>;
using ReverseSort = SortBy<splitmr::Descending<std::string_view>>;

// `sort -u`: a fold drops the repeats before anything is sorted.
struct UniqueSort {
  using Key = std::string_view;
  using Value = splitmr::Nothing;
  static constexpr auto partition = splitmr::by_range;

  static Value fold(Value first, Value /*second*/) { return first; }

  void map(splitmr::Record line, splitmr::Emitter<UniqueSort>& out) const {
    out.emit(line.whole());
  }

  void map_block(std::string_view lines, splitmr::Emitter<UniqueSort>& out) const {
    for (const std::string_view line : splitmr::LineRange(lines)) out.emit(line);
  }
};
