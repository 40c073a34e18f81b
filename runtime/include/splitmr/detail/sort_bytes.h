// Keys and values as bytes whose memcmp order is their own order. This is why one shuffle, compiled
// once, can serve every job.
//
//   integer      a byte for sign and length, then the digits, most significant first
//   floating     its bits, with the sign flipped; all of them flipped if it is negative
//   string       00 escaped as 00 FF, then 00 00. A string that is a whole key or value is as it is
//   Descending   every byte flipped
//   tuple        its fields, one after another
//   vector       01 before each item, then 00
#pragma once

#include <splitmr/detail/short_text.h>
#include <splitmr/detail/writable.h>

#include <cstring>

namespace splitmr::detail {

template <std::floating_point T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

inline char* write_big_endian(char* out, std::uint64_t bits, int length) {
  bits = __builtin_bswap64(bits << (64 - 8 * length) % 64);
  std::memcpy(out, &bits, sizeof bits);
  return out + length;
}

// Flips every byte, and returns `end`.
inline char* flipped(char* start, char* end) {
  return change_bytes(start, end, [](Bytes16 b) { return ~b; });
}

// The most bytes that write_field() can make of `value`.
template <class T>
[[gnu::always_inline]] inline std::size_t encoded_limit([[maybe_unused]] const T& value) {
  if constexpr (is_tuple<T>) {
    return std::apply([](const auto&... fields) { return (encoded_limit(fields) + ... + 0); },
                      value);
  } else if constexpr (is_vector<T>) {
    std::size_t limit = 1;
    for (const auto& item : value) limit += 1 + encoded_limit(item);
    return limit;
  } else if constexpr (is_descending<T>) {
    return encoded_limit(value.value);
  } else if constexpr (Text<T>) {
    const std::string_view text = value;
    const bool is_long = text.size() > 1024;  // so that doubling it would waste memory
    return text.size() + 2 + (is_long ? std::count(text.begin(), text.end(), 0) : text.size());
  } else {
    return 9;
  }
}

// Writes a field that knows where it ends, and returns that end. It needs copy_slack.
template <class T>
[[gnu::always_inline]] inline char* write_field(char* out, [[maybe_unused]] const T& value,
                                                [[maybe_unused]] bool is_key) {
  if constexpr (is_tuple<T>) {
    [&]<std::size_t... i>(std::index_sequence<i...>) __attribute__((always_inline)) {
      ((out = write_field(out, std::get<i>(value), is_key)), ...);
    }
    (std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (is_vector<T>) {
    for (const auto& item : value) {
      *out++ = '\1';
      out = write_field(out, item, is_key);
    }
    *out++ = '\0';
  } else if constexpr (is_descending<T>) {
    out = flipped(out, write_field(out, value.value, is_key));
  } else if constexpr (Text<T>) {
    for (std::string_view rest = value;;) {
      const std::size_t length = find_byte(rest, [](Bytes16 b) { return b == 0; });
      copy_short({rest.data(), length}, out);
      const bool has_ended = length == rest.size();
      out += length;
      *out++ = '\0';
      *out++ = has_ended ? '\0' : '\xFF';
      if (has_ended) break;
      rest.remove_prefix(length + 1);
    }
  } else if constexpr (std::floating_point<T>) {
    constexpr auto sign = BitsOf<T>{1} << (8 * sizeof(T) - 1);
    const auto bits = std::bit_cast<BitsOf<T>>(is_key ? canonical(value) : value);
    out = write_big_endian(out, (bits & sign) != 0 ? ~bits : bits | sign, sizeof(T));
  } else if constexpr (std::integral<T>) {
    const auto bits = static_cast<std::uint64_t>(+value);
    const bool is_negative = std::is_signed_v<T> && bits >> 63 != 0;
    const int length = (static_cast<int>(std::bit_width(is_negative ? ~bits : bits)) + 7) / 8;
    *out++ = static_cast<char>(is_negative ? 0x7F - length : 0x80 + length);
    out = write_big_endian(out, bits, length);
  }
  return out;
}

// Appends a field.
template <class T>
void encode_field(std::string& bytes, const T& value, bool is_key = true) {
  const std::size_t start = bytes.size();
  bytes.resize(start + encoded_limit(value) + copy_slack);
  bytes.resize(write_field(&bytes[start], value, is_key) - bytes.data());
}

// The result lasts while `value` and `scratch` do.
template <class T>
std::string_view encode(const T& value, [[maybe_unused]] std::string& scratch,
                        [[maybe_unused]] bool is_key) {
  if constexpr (Text<T>) {
    return value;
  } else if constexpr (std::is_same_v<T, Nothing>) {
    return "";
  } else {
    const std::size_t limit = encoded_limit(value) + copy_slack;
    if (scratch.size() < limit) scratch.resize(limit);
    return {scratch.data(), write_field(scratch.data(), value, is_key)};
  }
}

// Takes fields off the front of some bytes. A key that is cut short does no harm.
class Decoder {
 public:
  // Decoded strings are views of `bytes` or of `scratch`.
  Decoder(std::string_view bytes, std::string& scratch) : rest_(bytes), scratch_(scratch) {
    scratch_.clear();
  }

  std::string_view rest() const { return rest_; }

  template <class T>
  void take([[maybe_unused]] T& value) {
    if constexpr (is_tuple<T>) {
      std::apply([&](auto&... fields) { (take(fields), ...); }, value);
    } else if constexpr (is_vector<T>) {
      for (value.clear(); take_byte() != 0;) take(value.emplace_back());
    } else if constexpr (is_descending<T>) {
      flip_ = ~flip_;
      take(value.value);
      flip_ = ~flip_;
    } else if constexpr (Text<T>) {
      value = take_string();
    } else if constexpr (std::floating_point<T>) {
      constexpr auto sign = BitsOf<T>{1} << (8 * sizeof(T) - 1);
      const auto bits = static_cast<BitsOf<T>>(take_big_endian(0, sizeof(T)));
      value = std::bit_cast<T>((bits & sign) != 0 ? bits ^ sign : ~bits);
    } else if constexpr (std::integral<T>) {
      const int head = take_byte();
      value = static_cast<T>(head < 0x80 ? take_big_endian(~std::uint64_t{0}, 0x7F - head)
                                         : take_big_endian(0, head - 0x80));
    }
  }

 private:
  std::uint8_t take_byte() {
    if (rest_.empty()) return 0;
    const std::uint8_t byte = rest_.front() ^ flip_;
    rest_.remove_prefix(1);
    return byte;
  }

  std::uint64_t take_big_endian(std::uint64_t bits, int length) {
    while (length-- > 0) bits = bits << 8 | take_byte();
    return bits;
  }

  // Most strings are as they were written. Inlined, this keeps rest_ in registers, where g++ would
  // otherwise stall on loading it (count-log-clients in bench/).
  [[gnu::always_inline]] std::string_view take_string() {
    const char* const start = rest_.data();
    const std::size_t left = rest_.size();
    const std::size_t length = find_byte({start, left}, [](Bytes16 b) { return b == 0; });
    if (flip_ != 0 || length + 2 > left || start[length + 1] != 0) return take_changed_string();
    rest_ = {start + length + 2, left - length - 2};
    return {start, length};
  }

  [[gnu::noinline]] std::string_view take_changed_string() {
    const std::size_t start = scratch_.size();
    while (true) {
      const auto is_mark = [mark = static_cast<signed char>(flip_)](Bytes16 b) {
        return b == mark;
      };
      const std::string_view piece(rest_.data(), find_byte(rest_, is_mark));
      const std::size_t left = rest_.size();
      rest_.remove_prefix(std::min(piece.size() + 1, left));
      const bool has_ended = take_byte() == 0;
      if (scratch_.empty()) scratch_.reserve(left);  // Later strings must not move this one.
      scratch_.append(piece);
      if (has_ended) break;
      scratch_.push_back(static_cast<char>(flip_));
    }
    if (flip_ != 0) flipped(&scratch_[start], scratch_.data() + scratch_.size());
    return std::string_view(scratch_).substr(start);
  }

  std::string_view rest_;
  std::string& scratch_;
  std::uint8_t flip_ = 0;
};

template <class T>
void decode(std::string_view bytes, T& value, [[maybe_unused]] std::string& scratch) {
  if constexpr (Text<T>) {
    value = bytes;
  } else {
    Decoder(bytes, scratch).take(value);
  }
}

template <class T>
bool is_encoding_of(std::string_view bytes, bool is_key) {
  T value{};
  std::string fields;
  std::string again;
  decode(bytes, value, fields);
  return encode(value, again, is_key) == bytes;
}

}  // namespace splitmr::detail
