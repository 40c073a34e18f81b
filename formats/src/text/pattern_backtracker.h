// PCRE2's JIT, with a limit on the work for each record.
//
// PCRE2's own match limit starts again at each place in the text, and does not count the bytes that
// a repeat passes over. So `a+b` could take quadratic time without reaching it. Here the pattern
// calls back wherever it can backtrack, and each call is charged to one allowance for the record.
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "text/pattern_syntax.h"

namespace splitmr {

// It serves one thread. Its texts are UTF-8, with stray bytes escaped.
class Backtracker {
 public:
  // The most memory for the places that a search may go back to.
  static constexpr size_t stack_size = 8 << 20;

  // `pattern` is in PCRE2's syntax. `source` gives the options.
  Backtracker(const std::string& pattern, const PatternSource& source);

  // Why PCRE2 refused the pattern. Unless this is empty, nothing else may be called.
  const std::string& fault() const { return fault_; }

  // If it gives up, returns the offset from which the text is still to be searched.
  std::optional<size_t> find(std::string_view text, const Pattern::Found& found) const;

  // Returns nothing if it gives up.
  std::optional<bool> first_match(std::string_view text, std::span<std::string_view> groups) const;

 private:
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;
  struct Allowance;

  Allowance allowance_for(std::string_view text) const;
  int search(std::string_view text, size_t from, Allowance& allowance) const;
  std::string_view group(std::string_view text, size_t number, int groups_set) const;

  Owned<pcre2_code> code_{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match_{nullptr, pcre2_match_data_free};
  Owned<pcre2_jit_stack> stack_{nullptr, pcre2_jit_stack_free};
  Owned<pcre2_match_context> context_{pcre2_match_context_create(nullptr),
                                      pcre2_match_context_free};
  decltype(&pcre2_match) run_ = pcre2_match;
  const size_t* offsets_ = nullptr;  // Of each group's start and end, in match_.
  int group_;
  std::int64_t least_allowance_;
  std::string fault_;
};

}  // namespace splitmr
