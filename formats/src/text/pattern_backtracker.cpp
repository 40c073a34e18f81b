#include "text/pattern_backtracker.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <new>

namespace splitmr {
namespace {

// Work is counted in bytes passed over, and a callout takes about as long as this many.
constexpr std::int64_t callout_cost = 16;
// With more than this for each byte of a record, RE2 would be faster.
constexpr std::int64_t allowance_per_byte = 32;
// A pattern that RE2 cannot take over gets about a second for a record, since the job then fails.
constexpr std::int64_t allowance_without_re2 = 2'000'000'000;

PCRE2_SPTR for_pcre2(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

}  // namespace

struct Backtracker::Allowance {
  // Charges for one callout, and for the bytes since the last one or the start of this attempt.
  static int charge(pcre2_callout_block* call, void* data) {
    Allowance& allowance = *static_cast<Allowance*>(data);
    const size_t from = call->start_match == allowance.start ? allowance.at : call->start_match;
    allowance.start = call->start_match;
    allowance.at = call->current_position;
    allowance.left -= callout_cost + static_cast<std::int64_t>(std::max(allowance.at, from) - from);
    return allowance.left < 0 ? PCRE2_ERROR_CALLOUT : 0;
  }

  std::int64_t left;
  size_t start = 0;
  size_t at = 0;
};

Backtracker::Backtracker(const std::string& pattern, const PatternSource& source)
    : group_(source.options.group),
      least_allowance_(source.needs_backtracking ? allowance_without_re2 : 16 * callout_cost) {
  const Owned<pcre2_compile_context> settings(pcre2_compile_context_create(nullptr),
                                              pcre2_compile_context_free);
  if (!settings || !context_) throw std::bad_alloc();
  // Stray bytes are surrogates, which PCRE2 takes if it is told not to check for them.
  pcre2_set_compile_extra_options(settings.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  pcre2_set_newline(settings.get(), PCRE2_NEWLINE_LF);
  pcre2_set_bsr(settings.get(), PCRE2_BSR_UNICODE);
  const std::uint32_t flags = PCRE2_UTF | PCRE2_NO_UTF_CHECK | PCRE2_DOLLAR_ENDONLY |
                              PCRE2_ALT_CIRCUMFLEX |
                              (source.options.ignore_case ? PCRE2_CASELESS : 0);
  int error = 0;
  size_t offset = 0;
  code_.reset(
      pcre2_compile(for_pcre2(pattern), pattern.size(), flags, &error, &offset, settings.get()));
  if (!code_) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    fault_ = reinterpret_cast<const char*>(message.data());
    return;
  }
  match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
  if (!match_) throw std::bad_alloc();
  offsets_ = pcre2_get_ovector_pointer(match_.get());
  pcre2_set_match_limit(context_.get(), INT32_MAX);
  pcre2_set_heap_limit(context_.get(), stack_size >> 10);
  // A system may forbid generated code. PCRE2's interpreter then finds the same matches.
  if (pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) != 0) return;
  run_ = pcre2_jit_match;
  // Other patterns have 32 KiB of the thread's stack, and RE2 for when that is too little.
  if (source.needs_backtracking) stack_.reset(pcre2_jit_stack_create(1, stack_size, nullptr));
  pcre2_jit_stack_assign(context_.get(), nullptr, stack_.get());
}

std::optional<size_t> Backtracker::find(std::string_view text, const Pattern::Found& found) const {
  Allowance allowance = allowance_for(text);
  for (size_t at = 0; at <= text.size();) {
    const int groups_set = search(text, at, allowance);
    if (groups_set == PCRE2_ERROR_NOMATCH) break;
    if (groups_set < 0) return at;
    at = offsets_[1];
    if (offsets_[0] == at) {
      for (++at; at < text.size() && U8_IS_TRAIL(text[at]);) ++at;
    }
    if (const std::string_view match = group(text, group_, groups_set); !match.empty())
      found(match);
  }
  return std::nullopt;
}

std::optional<bool> Backtracker::first_match(std::string_view text,
                                             std::span<std::string_view> groups) const {
  Allowance allowance = allowance_for(text);
  const int groups_set = search(text, 0, allowance);
  if (groups_set == PCRE2_ERROR_NOMATCH) return false;
  if (groups_set < 0) return std::nullopt;
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = group(text, i + 1, groups_set);
  return true;
}

Backtracker::Allowance Backtracker::allowance_for(std::string_view text) const {
  return {least_allowance_ + allowance_per_byte * std::ssize(text)};
}

int Backtracker::search(std::string_view text, size_t from, Allowance& allowance) const {
  pcre2_set_callout(context_.get(), Allowance::charge, &allowance);
  return run_(code_.get(), for_pcre2(text), text.size(), from, PCRE2_NO_UTF_CHECK, match_.get(),
              context_.get());
}

std::string_view Backtracker::group(std::string_view text, size_t number, int groups_set) const {
  const size_t* const ends = offsets_ + 2 * number;
  if (number >= static_cast<size_t>(groups_set) || ends[0] == PCRE2_UNSET) return {};
  return {text.data() + ends[0], ends[1] - ends[0]};
}

}  // namespace splitmr
