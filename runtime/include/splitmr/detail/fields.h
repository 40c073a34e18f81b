// A key or value is a string, a number, Nothing, or a tuple, vector or Descending of those.
#pragma once

#include <splitmr/types.h>

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace splitmr::detail {

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view>;

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<std::tuple<T...>> = true;
template <class A, class B>
inline constexpr bool is_tuple<std::pair<A, B>> = true;

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class T>
inline constexpr bool is_descending = false;
template <class T>
inline constexpr bool is_descending<Descending<T>> = true;

// Owned<T> is T with its own copy of every string.
template <class T>
struct Owner {
  static constexpr bool is_supported =
      Text<T> ? std::is_class_v<T>
              : (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, Nothing>;
  using Type = std::conditional_t<Text<T>, std::string, T>;
};
template <class T>
using Owned = typename Owner<T>::Type;

template <class... T>
struct Owner<std::tuple<T...>> {
  static constexpr bool is_supported = (Owner<T>::is_supported && ...);
  using Type = std::tuple<Owned<T>...>;
};
template <class A, class B>
struct Owner<std::pair<A, B>> : Owner<std::tuple<A, B>> {
  using Type = std::pair<Owned<A>, Owned<B>>;
};
template <class T>
struct Owner<Descending<T>> : Owner<T> {
  using Type = Descending<Owned<T>>;
};

template <class T>
struct Owner<std::vector<T>> {
  static constexpr bool is_supported =
      Owner<T>::is_supported && std::is_same_v<Owned<T>, T> && !std::is_same_v<T, bool>;
  using Type = std::vector<T>;
};

// How emit() takes a T: any kind of string will do for a string.
template <class T>
using Argument = std::conditional_t<Text<T>, std::string_view,
                                    std::conditional_t<std::is_arithmetic_v<T>, T, const T&>>;

// For a call on a rare path. If a copy is cheap, the original can then stay in registers.
template <class T>
using Passed = std::conditional_t<std::is_trivially_destructible_v<T>, T, Argument<T>>;

// Whether making a To of a From would cut a floating-point number to a whole one.
template <class From, class To>
constexpr bool drops_fraction() {
  if constexpr (is_descending<From>) {
    return drops_fraction<decltype(From::value), To>();
  } else if constexpr (is_descending<To>) {
    return drops_fraction<From, decltype(To::value)>();
  } else if constexpr (is_tuple<From> && is_tuple<To>) {
    return []<std::size_t... i>(std::index_sequence<i...>) {
      return (drops_fraction<std::remove_cvref_t<std::tuple_element_t<i, From>>,
                             std::tuple_element_t<i, To>>() ||
              ...);
    }(std::make_index_sequence<std::min(std::tuple_size_v<From>, std::tuple_size_v<To>)>());
  } else {
    return std::is_floating_point_v<From> && std::is_integral_v<To>;
  }
}

// Can be made only of fields in braces that would lose a fraction as a T.
template <class T>
struct FractionGivenForAnInteger {
  template <class... Fields>
    requires(drops_fraction<std::tuple<Fields...>, T>())
  FractionGivenForAnInteger(const Fields&... /*fields*/);
};

// Calls `visit` on each string and number in `value`, in order.
template <class T, class Visit>
void for_each_field(const T& value, [[maybe_unused]] const Visit& visit) {
  if constexpr (is_tuple<T>) {
    std::apply([&](const auto&... fields) { (for_each_field(fields, visit), ...); }, value);
  } else if constexpr (is_vector<T>) {
    for (const auto& item : value) for_each_field(item, visit);
  } else if constexpr (is_descending<T>) {
    for_each_field(value.value, visit);
  } else if constexpr (Text<T>) {
    visit(std::string_view(value));
  } else if constexpr (!std::is_same_v<T, Nothing>) {
    static_assert(std::is_arithmetic_v<T>, "splitmr writes strings, numbers, and tuples of them.");
    visit(value);
  }
}

// References to the first `count` fields of a tuple.
template <std::size_t count, class Tuple>
auto first_fields(const Tuple& tuple) {
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return std::tie(std::get<i>(tuple)...);
  }(std::make_index_sequence<count>());
}

}  // namespace splitmr::detail
