// A record as it lies in sort buffers and runs:
//
//   key length | key | order | value length | value         numbers take 7 bits to a byte
//
// The key starts with the record's partition, so sorting by key also sorts by partition. `order` is
// the number of the slice that emitted it, which keeps equal keys in input order.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace splitmr {

// This many bytes may be read past any stored record.
inline constexpr std::size_t stored_padding = 32;

struct StoredRecord {
  std::string_view key;
  std::string_view value;
  std::uint64_t order = 0;
  std::string_view bytes;  // all of it
};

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

[[gnu::always_inline]] inline StoredRecord read_stored(const char* start) {
  StoredRecord record;
  const char* in = start;
  const std::size_t key_length = read_number(in);
  record.key = {in, key_length};
  in += key_length;
  record.order = read_number(in);
  const std::size_t value_length = read_number(in);
  record.value = {in, value_length};
  record.bytes = {start, in + value_length};
  return record;
}

// Whether `bytes` holds all of the record that it starts with.
inline bool is_whole_record(std::string_view bytes) {
  const char* in = bytes.data();
  if (read_number(in) >= bytes.size()) return false;
  const StoredRecord record = read_stored(bytes.data());
  return record.value.size() < bytes.size() && record.bytes.size() <= bytes.size();
}

// A key's first 7 bytes, then its length (8 for anything longer). Prefixes compare as their keys
// do, and equal ones are equal keys unless they end in 8.
inline std::uint64_t key_prefix(const char* key, std::size_t length) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, key, sizeof bytes);
  static_assert(std::endian::native == std::endian::little);
  const std::size_t kept = length < 7 ? length : 7;
  return (__builtin_bswap64(bytes) & ~(~std::uint64_t{0} >> 8 * kept)) | (length < 8 ? length : 8);
}

inline bool prefix_is_whole_key(std::uint64_t prefix) { return (prefix & 0xFF) < 8; }

// How many leading bytes two stored keys share, given that they share `known`.
inline std::size_t common_length(std::string_view a, std::string_view b, std::size_t known) {
  const std::size_t most = a.size() < b.size() ? a.size() : b.size();
  for (; known < most; known += 8) {
    std::uint64_t x = 0;
    std::uint64_t y = 0;
    std::memcpy(&x, a.data() + known, 8);
    std::memcpy(&y, b.data() + known, 8);
    if (x != y) {
      known += std::countr_zero(x ^ y) / 8;
      break;
    }
  }
  return known < most ? known : most;
}

// How many bytes of a key hold its partition.
inline std::size_t partition_bytes_for(std::uint32_t partitions) {
  return partitions <= 1 ? 0 : (std::bit_width(partitions - 1) + 7) / 8;
}

inline char* write_partition(char* out, std::uint32_t partition, std::size_t bytes) {
  while (bytes-- > 0) *out++ = static_cast<char>(partition >> 8 * bytes);
  return out;
}

}  // namespace splitmr
