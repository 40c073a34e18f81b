// What keys and values are made of, beside strings, numbers, pairs and tuples; and the folds.
#pragma once

#include <splitmr/error.h>

#include <algorithm>
#include <compare>
#include <concepts>

namespace splitmr {

// A value that takes no room and prints as nothing, not even a separator: Hadoop's NullWritable.
struct Nothing {
  auto operator<=>(const Nothing&) const = default;
};

// A key, or a field of one, that sorts largest first.
template <class T>
struct Descending {
  T value{};

  Descending() = default;
  Descending(T from) : value(from) {}  // Not explicit, so that emit({name, 1.5}, ...) works.
  template <class U>
  explicit Descending(const Descending<U>& other) : value(other.value) {}

  bool operator==(const Descending&) const = default;
  auto operator<=>(const Descending& other) const { return other.value <=> value; }
};

// A fold joins two values of one key. It may be applied in any order and grouping, so it must be
// exactly associative and commutative.
struct Sum {
  template <class T>
  T operator()(T a, T b) const {
    static_assert(std::integral<T>,
                  "splitmr::sum is for integers. A sum of floating point depends on its order, so "
                  "add such values in reduce(), which sees them in input order.");
    T total;
    if (__builtin_add_overflow(a, b, &total)) [[unlikely]] {
      throw Error("a sum overflowed its integer type. Give the job a wider Value.");
    }
    return total;
  }
};

inline constexpr Sum sum;
inline constexpr auto minimum = [](auto a, auto b) { return std::min(a, b); };
inline constexpr auto maximum = [](auto a, auto b) { return std::max(a, b); };

// `static constexpr auto partition = splitmr::by_range;` gives each reduce one range of keys, so
// that the parts, joined, are in order.
struct ByRange {};
inline constexpr ByRange by_range;

}  // namespace splitmr
