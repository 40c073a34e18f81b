// Hashing keys. The seeds are random for each process, so that nobody can prepare keys that
// collide.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace splitmr::detail {

using HashSeeds = std::array<std::uint64_t, 8>;
HashSeeds hash_seeds();

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// One multiplication leaves patterns in the low bits, so a hash ends with another, by this.
inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

inline std::uint64_t mixed(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// For a key of 16 bytes or more.
inline std::uint64_t hash_long_key(std::string_view key, const HashSeeds& seeds) {
  std::uint64_t hash = key.size();
  // The multiplications do not wait for each other. The seed's step makes their order matter.
  std::uint64_t seed = seeds[0];
  const auto add = [&](const char* bytes) {
    hash += mixed(load_word(bytes) ^ seed, load_word(bytes + 8) ^ seeds[1]);
    seed += seeds[2];
  };
  for (std::size_t i = 0; i + 16 < key.size(); i += 16) add(key.data() + i);
  add(key.data() + key.size() - 16);
  return mixed(hash, golden_ratio);
}

}  // namespace splitmr::detail
