// Keys and values as Hadoop's Writables would have them: their text, hash and size.
#pragma once

#include <splitmr/detail/fields.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <limits>

namespace splitmr::detail {

inline constexpr std::size_t longest_number = 32;

// Appends the fields of `value`, with `separator` between them. A double gets its shortest exact
// form.
template <class Sink, class T>
void append_text(Sink& sink, const T& value, std::string_view separator) {
  bool is_first = true;
  for_each_field(value, [&]<class Item>(Item field) {
    if (!std::exchange(is_first, false)) sink.append(separator);
    if constexpr (Text<Item>) {
      sink.append(field);
    } else if constexpr (std::is_same_v<Item, bool>) {
      sink.append(std::string_view(field ? "true" : "false"));
    } else if constexpr (std::is_same_v<Item, char>) {
      sink.append(std::string_view(&field, 1));
    } else {
      std::array<char, longest_number> digits;
      const char* end = std::to_chars(digits.begin(), digits.end(), field).ptr;
      sink.append(std::string_view(digits.data(), end - digits.data()));
    }
  });
}

template <class T>
std::string text_of(const T& value, std::string_view separator = "\t") {
  std::string text;
  append_text(text, value, separator);
  return text;
}

// Zero has one sign and NaN one form, so that keys that look equal are equal.
template <std::floating_point T>
T canonical(T number) {
  return __builtin_isnan(number) ? std::numeric_limits<T>::quiet_NaN() : number + T{0};
}

// A Hadoop quirk: Java's bytes are signed.
inline std::uint32_t hash_bytes(std::string_view bytes, std::uint32_t hash) {
  for (const char byte : bytes) hash = 31 * hash + static_cast<std::int8_t>(byte);
  return hash;
}

// HashPartitioner's choice among `reduces`.
inline std::uint32_t partition_of_hash(std::uint32_t hash, std::uint32_t reduces) {
  return (hash & 0x7fffffff) % reduces;
}

template <class T>
std::uint32_t hadoop_hash(const T& key) {
  std::uint32_t hash = 0;
  for_each_field(key, [&]<class Item>(Item field) {
    if constexpr (Text<Item>) {
      hash = 31 * hash + hash_bytes(field, 1);
    } else if constexpr (std::floating_point<Item>) {
      // The low bits of a round number are all zero, so both halves count.
      const auto bits = std::bit_cast<std::uint64_t>(canonical<double>(field));
      hash = 31 * hash + static_cast<std::uint32_t>(bits ^ bits >> 32);
    } else {
      hash = 31 * hash + static_cast<std::uint32_t>(field);
    }
  });
  return hash;
}

// For MAP_OUTPUT_BYTES and the shuffle's bytes. An integer is an IntWritable if it fits one.
template <class T>
std::uint64_t writable_size(const T& value) {
  std::uint64_t size = 0;
  for_each_field(value, [&]<class Item>(Item field) {
    if constexpr (Text<Item>) {
      size += field.size() + 1;
      if (field.size() > 127) [[unlikely]]
        size += (std::bit_width(field.size()) + 7) / 8;
    } else if constexpr (std::integral<Item> && sizeof(Item) == 8) {
      // No comparison, since a branch on the sign could not be predicted (count-readings in
      // bench/).
      const std::uint64_t bits = field;
      const std::uint64_t excess = std::is_signed_v<Item> ? (bits + (1U << 31)) >> 32 : bits >> 31;
      size += 4 + (-excess >> 63) * 4;
    } else {
      size += sizeof field;
    }
  });
  return size;
}

}  // namespace splitmr::detail
