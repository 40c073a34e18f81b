// A key as a few integers, which are far quicker to make, hash and compare than its sort bytes.
//
// Each string has some words of its own: its bytes, then zeros, and in the last byte its length
// plus one. The numbers follow. No key is all zeros, so that can stand for an empty slot.
#pragma once

#include <splitmr/detail/key_hash.h>
#include <splitmr/detail/sort_bytes.h>

namespace splitmr::detail {

template <class T>
inline constexpr bool has_vector = is_vector<T>;
template <class... T>
inline constexpr bool has_vector<std::tuple<T...>> =
    std::disjunction_v<std::bool_constant<has_vector<T>>...>;
template <class A, class B>
inline constexpr bool has_vector<std::pair<A, B>> = has_vector<std::tuple<A, B>>;
template <class T>
inline constexpr bool has_vector<Descending<T>> = has_vector<T>;

// `Key` has no vector. Its first string may fill `first_words`, and any other two.
template <class Key, std::size_t first_words>
class PackedKey {
 public:
  // Returns false if a string is too long.
  [[gnu::always_inline]] bool pack(const auto& key) {
    words_ = {};
    words_.back() = shape.strings == 0 ? 1 : 0;
    Layout layout;
    return pack(key, layout);
  }

  // Writes what encode() gives for the key, and returns its end. It needs unpacked_limit bytes.
  [[gnu::always_inline]] char* unpack(char* out) const {
    if constexpr (Text<Key>) {
      std::memcpy(out, words_.data(), sizeof words_);
      return out + text_at(0, first_words).size();
    } else {
      Layout layout;
      return unpack<Key>(out, layout);
    }
  }

  // Word by word. g++ would make a plain copy through the stack, and stall on loading it.
  [[gnu::always_inline]] void copy_to(PackedKey& other) const {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < words; ++i) other.words_[i] = words_[i];
  }

  [[gnu::always_inline]] bool operator==(const PackedKey& other) const {
    std::uint64_t difference = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < words; ++i) difference |= words_[i] ^ other.words_[i];
    return difference == 0;
  }
  bool is_empty() const { return words_[shape.strings == 0 ? words - 1 : first_words - 1] == 0; }

  [[gnu::always_inline]] std::uint64_t hash(const HashSeeds& seeds) const {
    std::uint64_t sum = words % 2 == 1 ? words_.back() : 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i + 1 < words; i += 2)
      sum +=
          mixed(words_[i] ^ seeds[i % seeds.size()], words_[i + 1] ^ seeds[(i + 1) % seeds.size()]);
    return mixed(sum, golden_ratio);
  }

 private:
  // Where the next field goes. Once the calls are inlined, all of this is constant.
  struct Layout {
    std::size_t strings = 0;
    std::size_t string_words = 0;
    std::size_t number_bytes = 0;

    // Returns its first word, and how many it has.
    constexpr std::pair<std::size_t, std::size_t> add_string() {
      const std::size_t count = strings++ == 0 ? first_words : 2;
      return {std::exchange(string_words, string_words + count), count};
    }
    // Returns its first byte among the numbers.
    constexpr std::size_t add_number(std::size_t size) {
      number_bytes = (number_bytes + size - 1) / size * size + size;
      return number_bytes - size;
    }
    template <class T>
    constexpr Layout& add() {
      if constexpr (is_tuple<T>) {
        [&]<std::size_t... i>(std::index_sequence<i...>) {
          (add<std::tuple_element_t<i, T>>(), ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>());
      } else if constexpr (is_descending<T>) {
        add<decltype(T::value)>();
      } else if constexpr (Text<T>) {
        add_string();
      } else if constexpr (std::is_arithmetic_v<T>) {
        add_number(sizeof(T));
      }
      return *this;
    }
  };
  static constexpr Layout shape = Layout().template add<Key>();
  static constexpr std::size_t words =
      shape.string_words + (shape.number_bytes + 7) / 8 + (shape.strings == 0 ? 1 : 0);

  template <class T>
  [[gnu::always_inline]] bool pack([[maybe_unused]] const T& field,
                                   [[maybe_unused]] Layout& layout) {
    if constexpr (is_tuple<T>) {
      return [&]<std::size_t... i>(std::index_sequence<i...>) __attribute__((always_inline)) {
        return (pack(std::get<i>(field), layout) && ...);
      }
      (std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (is_descending<T>) {
      return pack(field.value, layout);
    } else if constexpr (Text<T>) {
      const auto [first, count] = layout.add_string();
      return pack_string(field, first, count);
    } else if constexpr (std::is_arithmetic_v<T>) {
      T number = field;
      if constexpr (std::floating_point<T>) number = canonical(number);
      std::uint64_t bits = 0;
      std::memcpy(&bits, &number, sizeof number);
      const std::size_t byte = layout.add_number(sizeof(T));
      words_[shape.string_words + byte / 8] |= bits << byte % 8 * 8;
    }
    return true;
  }

  [[gnu::always_inline]] bool pack_string(std::string_view text, std::size_t first,
                                          std::size_t count) {
    static constexpr auto ones_then_zeros = [] {
      std::array<char, 16 * first_words> made{};
      std::fill_n(made.begin(), 8 * first_words, -1);
      return made;
    }();
    if (text.size() >= 8 * count) return false;
    if (!text.empty()) {
      std::array<char, 8 * first_words> copy;
      const char* bytes = unbounded(text.data());
      if (!can_load(bytes, 8 * count)) [[unlikely]] {
        copy = {};
        text.copy(copy.data(), text.size());
        bytes = copy.data();
      }
      const char* const mask = &ones_then_zeros[8 * first_words - text.size()];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i)
        words_[first + i] = load_word(bytes + 8 * i) & load_word(mask + 8 * i);
    }
    words_[first + count - 1] |= std::uint64_t{text.size() + 1} << 56;
    return true;
  }

  std::string_view text_at(std::size_t first, std::size_t count) const {
    return {reinterpret_cast<const char*>(&words_[first]), (words_[first + count - 1] >> 56) - 1};
  }

  template <class T>
  [[gnu::always_inline]] char* unpack(char* out, [[maybe_unused]] Layout& layout) const {
    if constexpr (is_tuple<T>) {
      [&]<std::size_t... i>(std::index_sequence<i...>) __attribute__((always_inline)) {
        ((out = unpack<std::tuple_element_t<i, T>>(out, layout)), ...);
      }
      (std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (is_descending<T>) {
      out = flipped(out, unpack<decltype(T::value)>(out, layout));
    } else if constexpr (Text<T>) {
      const auto [first, count] = layout.add_string();
      out = write_field(out, text_at(first, count), true);
    } else if constexpr (std::is_arithmetic_v<T>) {
      T number;
      const auto* numbers = reinterpret_cast<const char*>(&words_[shape.string_words]);
      std::memcpy(&number, numbers + layout.add_number(sizeof(T)), sizeof number);
      out = write_field(out, number, true);
    }
    return out;
  }

  std::array<std::uint64_t, words> words_;

 public:
  static constexpr std::size_t unpacked_limit = Text<Key> ? 8 * words : 16 * words + copy_slack;
};

}  // namespace splitmr::detail
