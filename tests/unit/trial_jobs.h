// Jobs that together take every path through the engine, and whose results show any slip.
#pragma once

#include <splitmr/splitmr.h>

// Tells lines apart. Offsets start again in each file, so they serve only if there is one.
struct Stamping {
  bool uses_offsets = true;

  std::uint64_t stamp(splitmr::Record line) const {
    return uses_offsets ? line.offset : std::hash<std::string_view>()(line.text) % 1000;
  }
};

// No combiner and no fold. Its values often repeat, and its result shows their order.
struct Textbook : Stamping {
  using Key = std::string_view;
  using Value = std::uint64_t;

  void map(splitmr::Record line, splitmr::Emitter<Textbook>& out) const {
    for (const auto word : splitmr::words(line.text)) out.emit(word, stamp(line) % 5 / 3);
  }
  void reduce(Key word, splitmr::Values<Textbook>& values, splitmr::Output& out) const {
    std::string all;
    for (const Value value : values) all += std::to_string(value);
    out.write(word, all);
  }
};

// Its result shows the order of the values, and its combiner is not commutative.
struct Concatenate : Stamping {
  using Key = std::string;
  using Value = std::string_view;

  void map(splitmr::Record line, splitmr::Emitter<Concatenate>& out) const {
    for (const auto word : splitmr::words(line.text)) {
      out.emit(std::string(word.substr(0, 1)), std::to_string(stamp(line)) + ",");
    }
  }
  static std::string joined(splitmr::Values<Concatenate>& values) {
    std::string all;
    for (const auto value : values) all += value;
    return all;
  }
  void combine(const Key& key, splitmr::Values<Concatenate>& values,
               splitmr::Emitter<Concatenate>& out) const {
    out.emit(key, joined(values));
  }
  void reduce(const Key& key, splitmr::Values<Concatenate>& values, splitmr::Output& out) const {
    out.write(key, joined(values));
  }
};

// A secondary sort on every kind of field, which leaves some of its values unread.
struct Nested : Stamping {
  using Key = std::tuple<splitmr::Descending<std::string_view>, std::int64_t,
                         splitmr::Descending<double>, std::string_view>;
  using Value = std::pair<std::uint64_t, std::string_view>;
  static constexpr int group_by = 1;
  static constexpr auto partition = splitmr::by_range;

  void map(splitmr::Record line, splitmr::Emitter<Nested>& out) const {
    const auto [first, second] = splitmr::fields<2>(line.text);
    const auto size = static_cast<std::int64_t>(line.text.size());
    out.emit(
        {first, (size % 5 - 2) * 200, static_cast<double>(size % 3 - 1) / 4, second.substr(0, 1)},
        {stamp(line), second});
  }
  void reduce(const Key& key, splitmr::Values<Nested>& values, splitmr::Output& out) const {
    int taken = 0;
    for (const auto& value : values) {
      out.write(std::get<0>(key), values.key(), value);
      if (++taken == 5) break;
    }
  }
};

// A fold within groups, under keys of every kind of field, some too long for the front table.
struct NestedFold {
  using Key = std::tuple<splitmr::Descending<std::string_view>, std::int8_t, double, std::string,
                         std::int32_t>;
  using Value = std::int64_t;
  static constexpr int group_by = 1;
  static constexpr auto fold = splitmr::sum;
  static constexpr auto partition = splitmr::by_range;

  void map(splitmr::Record line, splitmr::Emitter<NestedFold>& out) const {
    const auto [first, second] = splitmr::fields<2>(line.text);
    const int size = static_cast<int>(line.text.size());
    out.emit({first, size % 2 - 1, (size % 3 - 1) / 4.0, std::string(second), size % 2 * -70'000},
             size);
  }
};

// A fold on pairs of numbers, under keys that are numbers, in ranges.
struct Extremes : Stamping {
  using Key = int;
  using Value = std::pair<std::uint64_t, std::uint64_t>;
  static constexpr auto partition = splitmr::by_range;

  static Value fold(Value a, Value b) {
    return {std::min(a.first, b.first), std::max(a.second, b.second)};
  }
  void map(splitmr::Record line, splitmr::Emitter<Extremes>& out) const {
    out.emit(static_cast<int>(line.text.size()) - 9, {stamp(line), stamp(line)});
  }
};
