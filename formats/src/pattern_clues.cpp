// Chooses a pattern's clues with RE2's help, and looks for them with vector instructions.
#include "pattern_clues.h"

#include <re2/filtered_re2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "byte_masks.h"
#include "stray_bytes.h"

namespace splitmr {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t most_clues = 12;   // Each costs a pass over the text.
constexpr size_t most_atoms = 500;  // Choosing among them takes quadratic time.
constexpr size_t longest_clue = 32;

// Setting this bit makes a letter lower case. It also confuses some punctuation, which is harmless:
// a false clue only sends one more line to the pattern.
constexpr char case_bit = 0x20;

bool starts_with_clue(const char* text, std::string_view clue) {
  return std::equal(clue.begin(), clue.end(), text,
                    [](char a, char b) { return (a | case_bit) == (b | case_bit); });
}

// The first of the places in `mask`, counted from `at`, where the clue does start.
size_t confirm(std::string_view text, size_t at, std::uint64_t mask, std::string_view clue) {
  for (; mask != 0; mask &= mask - 1) {
    const size_t place = at + std::countr_zero(mask);
    if (starts_with_clue(&text[place], clue)) return place;
  }
  return npos;
}

// Tests three bytes of the clue, its first, middle and last, at many places at once. It stops at
// the clue, or where too little text is left.
template <class Bytes>
[[gnu::always_inline]] inline size_t skip_to_clue(std::string_view text, size_t at,
                                                  std::string_view clue) {
  const std::array<size_t, 3> offsets = {0, clue.size() / 2, clue.size() - 1};
  const std::array<Bytes, 3> wanted = {Bytes{} + static_cast<signed char>(clue[offsets[0]]),
                                       Bytes{} + static_cast<signed char>(clue[offsets[1]]),
                                       Bytes{} + static_cast<signed char>(clue[offsets[2]])};
  for (; at + offsets[2] + 64 <= text.size(); at += 64) {
    std::uint64_t likely = 0;
#pragma GCC unroll 4
    for (size_t part = 0; part < 64; part += sizeof(Bytes)) {
      Bytes differences{};
#pragma GCC unroll 3
      for (size_t i = 0; i < offsets.size(); ++i) {
        Bytes bytes;
        std::memcpy(&bytes, &text[at + part + offsets[i]], sizeof bytes);
        differences |= bytes ^ wanted[i];
      }
      const Bytes matches = (differences & static_cast<signed char>(~case_bit)) == 0;
      likely |= bits(matches) << part;
    }
    if (const size_t place = confirm(text, at, likely, clue); place != npos) return place;
  }
  return at;
}

#if defined(__x86_64__)
[[gnu::target("avx2"), gnu::flatten]] size_t skip_to_clue_avx2(std::string_view text, size_t at,
                                                               std::string_view clue) {
  return skip_to_clue<Bytes32>(text, at, clue);
}
#endif

size_t find_clue(std::string_view text, size_t at, std::string_view clue) {
#if defined(__x86_64__)
  at = has_avx2() ? skip_to_clue_avx2(text, at, clue) : skip_to_clue<Bytes16>(text, at, clue);
#else
  at = skip_to_clue<Bytes16>(text, at, clue);
#endif
  for (; at + clue.size() <= text.size(); ++at) {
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

// A guess that needs no knowledge of the text: long is rare, and so is punctuation.
size_t rarity(std::string_view clue) {
  return 2 * clue.size() + (clue.find_first_of("!#$%&()*+,-./:;<=>?@[]^_{|}~") != npos ? 1 : 0);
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

  // Spare as many atoms as cannot make a match together, the common ones first.
  // Every match must then hold one of the others.
  for (std::string& atom : atoms) atom = clue_in(atom);
  std::vector<int> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return rarity(atoms[a]) < rarity(atoms[b]); });
  std::vector<std::string> clues;
  for (const int atom : order) {
    spared.push_back(atom);
    if (!might_match()) continue;
    spared.pop_back();
    const auto covers = [&](const std::string& clue) { return atoms[atom].find(clue) != npos; };
    if (std::any_of(clues.begin(), clues.end(), covers)) continue;
    if (atoms[atom].empty() || clues.size() == most_clues) return {};
    clues.push_back(atoms[atom]);
  }
  // Several single characters, such as the ten digits, are in nearly every line.
  if (clues.size() > 3 && clues[3].size() == 1) return {};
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
