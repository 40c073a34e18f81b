// Copying and searching text that is usually short. A call to the C library, or a loop whose length
// cannot be predicted, would cost more than the work. So these load 32 bytes at once, wherever
// can_load() allows, and ignore those past the end.
#pragma once

#include <splitmr/pages.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

namespace splitmr {

// SSE2 is part of every x86-64 and NEON of every ARM64, so these need no special build.
using Bytes16 = signed char __attribute__((vector_size(16)));

inline Bytes16 load16(const char* bytes) {
  Bytes16 vector;
  std::memcpy(&vector, bytes, sizeof vector);
  return vector;
}

// One bit for each byte of a comparison's result.
inline std::uint64_t portable_bits(Bytes16 matches) {
  std::uint64_t halves[2];
  std::memcpy(halves, &matches, sizeof halves);
  // The multiplication gathers one bit of each byte in the top byte.
  const auto gather = [](std::uint64_t half) {
    return ((half & 0x8040201008040201) * 0x0101010101010101) >> 56;
  };
  return gather(halves[0]) | gather(halves[1]) << 8;
}

inline std::uint64_t bits(Bytes16 matches) {
#if defined(__x86_64__)
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(reinterpret_cast<Chars>(matches)));
#else
  return portable_bits(matches);
#endif
}

// Hides from the compiler which object `at` points into, for a load that can_load() has allowed.
[[gnu::always_inline]] inline const char* unbounded(const char* at) {
  asm("" : "+r"(at));
  return at;
}

// copy_short() may overwrite this many bytes past the copy.
inline constexpr std::size_t copy_slack = 32;

// Returns the copy's end.
[[gnu::always_inline]] inline char* copy_short(std::string_view text, char* out) {
  if (text.size() - 1 < copy_slack && can_load(text.data(), copy_slack)) {
    std::memcpy(out, unbounded(text.data()), copy_slack);
  } else if (!text.empty()) {
    std::memcpy(out, text.data(), text.size());
  }
  return out + text.size();
}

// The position of the first byte that passes `test`, or else the text's size. `test` compares a
// Bytes16, as in `[](Bytes16 b) { return b == ' '; }`.
template <class Test>
[[gnu::always_inline]] inline std::size_t find_byte(std::string_view text, const Test& test) {
  for (std::size_t done = 0; done < text.size(); done += 32) {
    const char* bytes = unbounded(text.data() + done);
    char padded[32];
    if (!can_load(bytes, 32) && text.size() - done < 32) [[unlikely]] {
      std::memset(padded, 0, sizeof padded);
      text.copy(padded, sizeof padded, done);
      bytes = padded;
    }
    const std::uint64_t end = std::uint64_t{1} << std::min<std::size_t>(text.size() - done, 63);
    const std::uint64_t found = bits(test(load16(bytes))) | bits(test(load16(bytes + 16))) << 16;
    if (const int first = std::countr_zero(found | end); first <= 32) return done + first;
  }
  return text.size();
}

// Replaces each byte of [at, end) by `change` of it, which takes a Bytes16. Returns `end`.
template <class Change>
char* change_bytes(char* at, char* end, const Change& change) {
  for (; end - at >= 16; at += 16) {
    const Bytes16 changed = change(load16(at));
    std::memcpy(at, &changed, 16);
  }
  for (; at != end; ++at) *at = change(Bytes16{static_cast<signed char>(*at)})[0];
  return end;
}

}  // namespace splitmr
