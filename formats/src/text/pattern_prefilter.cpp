// Chooses a pattern's literals with RE2's help, and looks for them with vector instructions.
#include "text/pattern_prefilter.h"

#include <re2/filtered_re2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "text/pattern_syntax.h"
#include "text/stray_bytes.h"
#include "text/vectors.h"

namespace splitmr {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t most_literals = 12;  // Each costs a pass over the text.
constexpr size_t most_atoms = 500;    // Choosing among them takes quadratic time.
constexpr size_t longest_literal = 32;

// Setting this bit makes a letter lower case. It also confuses some punctuation, which is harmless:
// a false alarm only sends one more line to the pattern.
constexpr char case_bit = 0x20;

bool starts_with_literal(const char* text, std::string_view literal) {
  return std::equal(literal.begin(), literal.end(), text,
                    [](char a, char b) { return (a | case_bit) == (b | case_bit); });
}

// The first of the places in `mask`, counted from `at`, where the literal does start.
size_t confirm(std::string_view text, size_t at, std::uint64_t mask, std::string_view literal) {
  for (; mask != 0; mask &= mask - 1) {
    const size_t place = at + std::countr_zero(mask);
    if (starts_with_literal(&text[place], literal)) return place;
  }
  return npos;
}

// Tests three bytes of the literal, its first, middle and last, at many places at once. It stops at
// the literal, or where too little text is left.
template <class Set>
size_t skip_to_literal(std::string_view text, size_t at, std::string_view literal) {
  const std::array<size_t, 3> offsets = {0, literal.size() / 2, literal.size() - 1};
  const std::array<char, 3> wanted = {literal[0], literal[offsets[1]], literal[offsets[2]]};
  for (; at + offsets[2] + 64 <= text.size(); at += 64) {
    std::uint64_t likely = ~std::uint64_t{0};
#pragma GCC unroll 3
    for (size_t i = 0; i < offsets.size(); ++i)
      likely &= Set::find(&text[at + offsets[i]], wanted[i], case_bit);
    if (const size_t place = confirm(text, at, likely, literal); place != npos) return place;
  }
  return at;
}

size_t find_literal(std::string_view text, size_t at, std::string_view literal) {
  at =
      with_vectors([=]<class Set>(Set /*set*/) { return skip_to_literal<Set>(text, at, literal); });
  for (; at + literal.size() <= text.size(); ++at) {
    if (starts_with_literal(&text[at], literal)) return at;
  }
  return npos;
}

// RE2 gives its atoms in lower case, and only the ASCII part can be found in either case here.
std::string literal_in(std::string_view atom) {
  std::string_view best;
  for (size_t start = 0, end = 0; start < atom.size(); start = end + 1) {
    end = skip_ascii(atom, start);
    if (end - start > best.size()) best = atom.substr(start, end - start);
  }
  return std::string(best.substr(0, longest_literal));
}

// A guess that needs no knowledge of the text: long is rare, and so is punctuation.
size_t rarity(std::string_view literal) {
  return 2 * literal.size() +
         (literal.find_first_of("!#$%&()*+,-./:;<=>?@[]^_{|}~") != npos ? 1 : 0);
}

}  // namespace

std::vector<std::string> prefilter_literals(const std::string& source, PatternOptions options) {
  // RE2 would list the ten ASCII digits for \d, and a match need hold none of them.
  const std::string wider = rewrite(source, [&](const Token& token) {
    const bool has_names =
        token.kind == Token::character && !CharacterClass(token.text).names.empty();
    return has_names && !options.is_ascii ? "." : token.text;
  });

  // The filter lists the pattern's literal strings, or atoms, and can tell whether a text that
  // holds only some of them might match.
  re2::FilteredRE2 filter(1);
  int id = 0;
  if (filter.Add(wider, re2_options(options), &id) != RE2::NoError) return {};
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
  for (std::string& atom : atoms) atom = literal_in(atom);
  std::vector<int> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return rarity(atoms[a]) < rarity(atoms[b]); });
  std::vector<std::string> literals;
  for (const int atom : order) {
    spared.push_back(atom);
    if (!might_match()) continue;
    spared.pop_back();
    const auto covers = [&](const std::string& literal) {
      return atoms[atom].find(literal) != npos;
    };
    if (std::any_of(literals.begin(), literals.end(), covers)) continue;
    if (atoms[atom].empty() || literals.size() == most_literals) return {};
    literals.push_back(atoms[atom]);
  }
  // Several single characters, such as the ten digits, are in nearly every line.
  if (literals.size() > 3 && literals[3].size() == 1) return {};
  return literals;
}

Prefilter::Prefilter(const std::vector<std::string>& literals, std::string_view text)
    : literals_(literals), text_(text) {
  for (const std::string& literal : literals) offsets_.push_back(find_literal(text, 0, literal));
}

bool Prefilter::is_reliable() const {
  const auto hides = [&](char letter, std::string_view twin) {
    const auto holds_letter = [&](const std::string& literal) {
      return literal.find(letter) != npos;
    };
    return std::any_of(literals_.begin(), literals_.end(), holds_letter) &&
           text_.find(twin) != npos;
  };
  // The Kelvin sign and the long s are the only other characters that fold to ASCII.
  return !literals_.empty() && !hides('k', "\u212A") && !hides('s', "\u017F");
}

size_t Prefilter::next(size_t from) {
  size_t first = npos;
  for (size_t i = 0; i < literals_.size(); ++i) {
    if (offsets_[i] < from) offsets_[i] = find_literal(text_, from, literals_[i]);
    first = std::min(first, offsets_[i]);
  }
  return first;
}

}  // namespace splitmr
