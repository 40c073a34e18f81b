// Records as the shuffle takes and gives them: keys and values of bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace splitmr {

// Records are ordered by the bytes of `key`, then by input order.
struct Shuffled {
  std::string_view key;
  std::string_view value;
  // How many more times this record comes next. A reader that sets it to 0 has taken them all.
  std::uint64_t repeats = 0;
};

namespace detail {

// Numbers take 7 bits to a byte.
inline char* write_number(char* out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

[[gnu::always_inline]] inline std::uint64_t read_number(const char*& in) {
  std::uint64_t number = static_cast<std::uint8_t>(*in++);
  if (number < 0x80) [[likely]]
    return number;
  number &= 0x7F;
  for (int shift = 7; shift < 64; shift += 7) {
    const std::uint64_t byte = static_cast<std::uint8_t>(*in++);
    number |= (byte & 0x7F) << shift;
    if (byte < 0x80) break;
  }
  return number;
}

inline std::size_t number_length(std::uint64_t number) {
  return number < 0x80 ? 1 : (std::bit_width(number) + 6) / 7;
}

// A pack is some of one key's values, in order. Each is its length, its bytes and its repeats.
inline void take_from_pack(std::string_view& pack, Shuffled& record) {
  const char* in = pack.data();
  const std::size_t length = read_number(in);
  record.value = {in, length};
  in += length;
  record.repeats = read_number(in);
  pack.remove_prefix(in - pack.data());
}

}  // namespace detail

// Takes records into the shuffle. It copies what it is given.
class Collector {
 public:
  virtual ~Collector() = default;
  virtual void collect(std::uint32_t partition, std::string_view key, std::string_view value) = 0;
  // The same as collect() for each of the `count` values in `pack`.
  virtual void collect_pack(std::uint32_t partition, std::string_view key, std::string_view pack,
                            std::uint64_t /*count*/) {
    for (Shuffled record; !pack.empty();) {
      detail::take_from_pack(pack, record);
      for (std::uint64_t i = 0; i <= record.repeats; ++i) collect(partition, key, record.value);
    }
  }
};

// Gives records from the shuffle, in the order of their keys.
class SortedRecords {
 public:
  virtual ~SortedRecords() = default;
  // Null after the last. The record lasts until the next call.
  virtual Shuffled* next() = 0;
};

}  // namespace splitmr
