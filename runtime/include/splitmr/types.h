// What keys and values are made of, beside strings, numbers, pairs and tuples; and the folds.
#pragma once

#include <splitmr/error.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <concepts>
#include <tuple>
#include <utility>

namespace splitmr {

// A value that takes no space and prints as nothing, not even a separator: Hadoop's NullWritable.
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

namespace detail {

// An order in which any two values that differ have one first, as < does not for NaN and -0.0. As
// among keys, NaN is last.
template <class T>
bool precedes(const T& a, const T& b) {
  if constexpr (std::floating_point<T>) {
    return std::tuple(std::isnan(a), std::isnan(a) ? 0 : a, !std::signbit(a)) <
           std::tuple(std::isnan(b), std::isnan(b) ? 0 : b, !std::signbit(b));
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      bool is_first = false;
      static_cast<void>(
          (((is_first = precedes(get<i>(a), get<i>(b))) || precedes(get<i>(b), get<i>(a))) || ...));
      return is_first;
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (requires { requires std::same_as<T, Descending<decltype(a.value)>>; }) {
    return precedes(b.value, a.value);
  } else {
    return a < b;
  }
}

}  // namespace detail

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
inline constexpr auto minimum = [](auto a, auto b) { return detail::precedes(b, a) ? b : a; };
inline constexpr auto maximum = [](auto a, auto b) { return detail::precedes(a, b) ? b : a; };

// `static constexpr auto partition = splitmr::by_range;` gives each reduce one range of keys, so
// that the parts, joined, are in order.
struct ByRange {};
inline constexpr ByRange by_range;

}  // namespace splitmr
