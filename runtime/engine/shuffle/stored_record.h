// A record as it lies in sort buffers and runs:
//
//   key length | key | place | 2 * value length + is_pack | value
//
// The key starts with the record's partition, so sorting by key also sorts by partition. `place` is
// that of the slice that emitted it, which keeps equal keys in input order.
#pragma once

#include <splitmr/detail/shuffled.h>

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
  std::uint64_t place = 0;
  std::string_view bytes;  // all of it
  bool is_pack = false;    // `value` holds many
};

using detail::number_length;
using detail::read_number;
using detail::write_number;

[[gnu::always_inline]] inline StoredRecord read_stored(const char* start) {
  StoredRecord record;
  const char* in = start;
  const std::size_t key_length = read_number(in);
  record.key = {in, key_length};
  in += key_length;
  record.place = read_number(in);
  const std::size_t length_and_kind = read_number(in);
  record.is_pack = length_and_kind % 2 != 0;
  record.value = {in, length_and_kind / 2};
  record.bytes = {start, record.value.end()};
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

// Turns stored records into those that a job sees: without their partition, and out of their packs.
class Unpacker {
 public:
  explicit Unpacker(std::size_t partition_bytes) : partition_bytes_(partition_bytes) {}

  // `next_stored` gives a pointer to the next StoredRecord, or null.
  template <class Next>
  [[gnu::always_inline]] Shuffled* next(const Next& next_stored) {
    if (record_.repeats > 0) {
      --record_.repeats;
      return &record_;
    }
    if (pack_.empty()) {
      const StoredRecord* stored = next_stored();
      if (stored == nullptr) return nullptr;
      record_.key = {stored->key.data() + partition_bytes_, stored->key.size() - partition_bytes_};
      record_.value = {stored->value.data(), stored->value.size()};
      if (!stored->is_pack) return &record_;
      pack_ = record_.value;
    }
    detail::take_from_pack(pack_, record_);
    return &record_;
  }

 private:
  std::size_t partition_bytes_;
  std::string_view pack_;
  Shuffled record_;
};

// How many bytes of a key hold its partition.
inline std::size_t partition_bytes_for(std::uint32_t partitions) {
  return partitions <= 1 ? 0 : (std::bit_width(partitions - 1) + 7) / 8;
}

inline char* write_partition(char* out, std::uint32_t partition, std::size_t bytes) {
  while (bytes-- > 0) *out++ = static_cast<char>(partition >> 8 * bytes);
  return out;
}

}  // namespace splitmr
