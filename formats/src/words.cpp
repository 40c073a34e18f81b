#include <splitmr/words.h>

#include <algorithm>
#include <bit>

#include "byte_masks.h"

namespace splitmr {
namespace {

// An edge is a byte that is blank while the one before is not, or the reverse. Edges alternate:
// the start of a word, its end, the next start.
[[gnu::always_inline]] inline const char** add_edges(std::string_view& text, const char** out,
                                                     const char** full, bool in_word) {
  const auto is_blank = [](Bytes16 b) {
    return (b == ' ') | (b == '\n') | (b == '\t') | ((b | 1) == '\r');  // \f is \r less one
  };
  const char* at = text.data();
  const char* const end = at + text.size();
  std::uint64_t before = in_word ? 1 : 0;
  while (at < end && out < full) {
    const std::size_t length = std::min<std::size_t>(end - at, 64);
    std::uint64_t letters = 0;
    if (length == 64) [[likely]] {
      letters = ~mask64(at, is_blank);
    } else {
      std::array<char, 64> padded{};
      std::copy_n(at, length, padded.data());
      letters = ~mask64(padded.data(), is_blank) & ((std::uint64_t{1} << length) - 1);
    }
    std::uint64_t edges = letters ^ (letters << 1 | before);
    before = letters >> 63;
    const char** const last = out + std::popcount(edges);
    // Writing a few edges too many costs less than a loop whose length cannot be predicted.
    for (int round = 0; round < 3 || out < last; ++round) {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) {
        *out++ = at + (std::countr_zero(edges) & 63);
        edges &= edges - 1;
      }
    }
    out = last;
    at += length;
  }
  if (at == end && before != 0 && !text.empty()) *out++ = end;
  text = {at, end};
  return out;
}

#if defined(__x86_64__)
// The same code, for processors that count and clear bits in one instruction.
[[gnu::target("avx2,bmi,popcnt")]] const char** add_edges_bmi(std::string_view& text,
                                                              const char** out, const char** full,
                                                              bool in_word) {
  return add_edges(text, out, full, in_word);
}
#endif

const char** add_edges_fastest(std::string_view& text, const char** out, const char** full,
                               bool in_word) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
    return add_edges_bmi(text, out, full, in_word);
  }
#endif
  return add_edges(text, out, full, in_word);
}

}  // namespace

std::size_t Words::find_edges() {
  const char** out = edges_.data();
  if (unfinished_ != nullptr) *out++ = unfinished_;
  out = add_edges_fastest(rest_, out, edges_.data() + batch, unfinished_ != nullptr);
  const std::size_t count = out - edges_.data();
  unfinished_ = count % 2 == 1 ? out[-1] : nullptr;
  return count - count % 2;
}

}  // namespace splitmr
