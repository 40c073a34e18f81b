// An edge is a byte that is whitespace while the one before is not, or the reverse. Edges
// alternate: the start of a word, its end, the next start. They are found 64 bytes at a time.
#include <splitmr/pages.h>
#include <splitmr/words.h>

#include <algorithm>

#include "text/vectors.h"

namespace splitmr {
namespace {

// A bit for each byte of a word in `text`, which is shorter than 64 bytes.
template <class Set>
std::uint64_t last_letters(std::string_view text) {
  if (text.empty()) return 0;
  const std::uint64_t valid = (std::uint64_t{1} << text.size()) - 1;
  if (can_load(text.data(), 64)) return ~Set::whitespace(text.data()) & valid;
  std::array<char, 64> padded{};
  text.copy(padded.data(), padded.size());
  return ~Set::whitespace(padded.data()) & valid;
}

}  // namespace

std::size_t Words::find_edges() {
  return with_vectors([this]<class Set>(Set /*set*/) {
    std::uint64_t in_word = unfinished_ != nullptr ? 1 : 0;
    const char* const base = in_word != 0 ? unfinished_ : rest_.data();
    const char* at = rest_.data();
    const char* const end = at + rest_.size();
    edges_[0] = 0;
    std::uint32_t* out = edges_.data() + in_word;
    const auto add_edges = [&](std::uint64_t letters) {
      out = Set::list_bits(letters ^ (letters << 1 | in_word), at - base, out);
      in_word = letters >> 63;
    };
    const std::uint32_t* const full = edges_.data() + batch;
    for (; end - at >= 64 && out < full; at += 64) add_edges(~Set::whitespace(at));
    if (out < full) {
      add_edges(last_letters<Set>({at, end}));
      at = end;
    }
    const std::size_t count = out - edges_.data();
    base_ = base;
    rest_ = {at, end};
    unfinished_ = count % 2 == 1 ? base + edges_[count - 1] : nullptr;
    return count - count % 2;
  });
}

}  // namespace splitmr
