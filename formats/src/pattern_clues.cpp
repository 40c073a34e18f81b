// Chooses a pattern's clues with RE2's help, and looks for them sixteen bytes at a time.
#include "pattern_clues.h"

#include <re2/filtered_re2.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "stray_bytes.h"

namespace splitmr {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t most_clues = 12;   // Each costs a pass over the text.
constexpr size_t most_atoms = 500;  // Choosing among them takes quadratic time.
constexpr size_t longest_clue = 32;

// The compiler turns operations on this type into SSE2 or NEON.
using Bytes = char __attribute__((vector_size(16)));

// Setting this bit makes a letter lower case. It also confuses some punctuation, which is harmless:
// a false clue only sends one more line to the pattern.
constexpr char case_bit = 0x20;

bool starts_with_clue(const char* text, std::string_view clue) {
  return std::equal(clue.begin(), clue.end(), text,
                    [](char a, char b) { return (a | case_bit) == (b | case_bit); });
}

// Nonzero in each of the sixteen places from `text` on that holds `wanted`.
Bytes places_of(const char* text, char wanted) {
  Bytes bytes;
  std::memcpy(&bytes, text, sizeof bytes);
  return (Bytes)((bytes | case_bit) == static_cast<char>(wanted | case_bit));
}

size_t find_clue(std::string_view text, size_t at, std::string_view clue) {
  static_assert(std::endian::native == std::endian::little);
  const size_t middle = clue.size() / 2;
  const size_t last = clue.size() - 1;
  for (; at + last + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
    const char* here = &text[at];
    const Bytes likely = places_of(here, clue[0]) & places_of(here + middle, clue[middle]) &
                         places_of(here + last, clue[last]);
    uint64_t halves[2];
    std::memcpy(halves, &likely, sizeof halves);
    if ((halves[0] | halves[1]) == 0) continue;
    for (size_t half = 0; half < 2; ++half) {
      for (uint64_t bits = halves[half] & 0x0101010101010101; bits != 0; bits &= bits - 1) {
        const size_t place = half * 8 + std::countr_zero(bits) / 8;
        if (starts_with_clue(here + place, clue)) return at + place;
      }
    }
  }
  for (; at + last < text.size(); ++at) {
    if (starts_with_clue(&text[at], clue)) return at;
  }
  return npos;
}

// RE2 gives its atoms in lower case, and only the ASCII part can be found in either case here.
std::string clue_in(std::string_view atom) {
  std::string_view best;
  for (size_t start = 0, end = 0; start < atom.size(); start = end + 1) {
    end = skip_ascii(atom, start);
    if (end - start > best.size()) best = atom.substr(start, end - start);
  }
  return std::string(best.substr(0, longest_clue));
}

}  // namespace

std::vector<std::string> clues_of(const RE2& regex) {
  // The filter lists the pattern's literal strings, or atoms, and can tell whether a text that
  // holds only some of them might match.
  re2::FilteredRE2 filter(1);
  int id = 0;
  if (filter.Add(regex.pattern(), regex.options(), &id) != RE2::NoError) return {};
  std::vector<std::string> atoms;
  filter.Compile(&atoms);
  std::vector<int> spared;
  const auto might_match = [&] {
    std::vector<int> patterns;
    filter.AllPotentials(spared, &patterns);
    return !patterns.empty();
  };
  if (atoms.size() > most_atoms || might_match()) return {};

  // Spare as many atoms as cannot make a match together, the short and so common ones first.
  // Every match must then hold one of the others.
  for (std::string& atom : atoms) atom = clue_in(atom);
  std::vector<int> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    return std::pair(atoms[a].size(), atoms[a]) < std::pair(atoms[b].size(), atoms[b]);
  });
  std::vector<std::string> clues;
  for (const int atom : order) {
    spared.push_back(atom);
    if (!might_match()) continue;
    spared.pop_back();
    if (atoms[atom].empty() || clues.size() == most_clues) return {};
    clues.push_back(atoms[atom]);
  }
  return clues;
}

ClueFinder::ClueFinder(const std::vector<std::string>& clues, std::string_view text)
    : clues_(clues), text_(text) {
  for (const std::string& clue : clues) offsets_.push_back(find_clue(text, 0, clue));
}

bool ClueFinder::is_reliable() const {
  const auto hides = [&](char letter, std::string_view twin) {
    const auto holds_letter = [&](const std::string& clue) { return clue.find(letter) != npos; };
    return std::any_of(clues_.begin(), clues_.end(), holds_letter) && text_.find(twin) != npos;
  };
  // The Kelvin sign and the long s are the only other characters that fold to ASCII.
  return !clues_.empty() && !hides('k', "\u212A") && !hides('s', "\u017F");
}

size_t ClueFinder::next(size_t from) {
  size_t first = npos;
  for (size_t i = 0; i < clues_.size(); ++i) {
    if (offsets_[i] < from) offsets_[i] = find_clue(text_, from, clues_[i]);
    first = std::min(first, offsets_[i]);
  }
  return first;
}

}  // namespace splitmr
