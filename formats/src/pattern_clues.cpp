// Chooses a pattern's clues with RE2's help, and looks for them sixteen bytes at a time.
#include "pattern_clues.h"

#include <re2/filtered_re2.h>

#include <algorithm>
#include <array>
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

// Tests three bytes of a clue, its first, middle and last, at sixteen places at once.
class Probe {
 public:
  explicit Probe(std::string_view clue)
      : middle_at_(clue.size() / 2),
        last_at_(clue.size() - 1),
        first_(Bytes{} + clue.front()),
        middle_(Bytes{} + clue[middle_at_]),
        last_(Bytes{} + clue.back()) {}

  // Nonzero at each place from `text` on where the clue may start.
  Bytes operator()(const char* text) const {
    const Bytes differences = (load(text) ^ first_) | (load(text + middle_at_) ^ middle_) |
                              (load(text + last_at_) ^ last_);
    return (Bytes)((differences & static_cast<char>(~case_bit)) == 0);
  }

 private:
  static Bytes load(const char* text) {
    Bytes bytes;
    std::memcpy(&bytes, text, sizeof bytes);
    return bytes;
  }

  size_t middle_at_, last_at_;
  Bytes first_, middle_, last_;
};

size_t find_clue(std::string_view text, size_t at, std::string_view clue) {
  static_assert(std::endian::native == std::endian::little);
  const Probe probe(clue);
  const size_t last = clue.size() - 1;
  for (; at + last + 64 <= text.size(); at += 64) {
    const char* here = &text[at];
    const std::array likely = {probe(here), probe(here + 16), probe(here + 32), probe(here + 48)};
    const auto any =
        std::bit_cast<std::array<uint64_t, 2>>(likely[0] | likely[1] | likely[2] | likely[3]);
    if ((any[0] | any[1]) == 0) continue;
    for (const uint64_t eight : std::bit_cast<std::array<uint64_t, 8>>(likely)) {
      for (uint64_t bits = eight & 0x0101010101010101; bits != 0; bits &= bits - 1) {
        const char* place = here + std::countr_zero(bits) / 8;
        if (starts_with_clue(place, clue)) return place - text.data();
      }
      here += 8;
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
