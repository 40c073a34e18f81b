// Chooses which lines to search, and with which library.
//
// PCRE2 backtracks. It starts a search and finds groups several times as fast as RE2, so it gets
// each record first. If it works too long on one, RE2 takes over, in linear time. RE2 is also the
// faster at passing over text with few matches, so it searches such lines as one text. Before
// either runs, a prefilter skips the lines that cannot match. A pattern such as \w+ needs neither
// library for its search (pattern_runs.h).
#include <fmt/format.h>
#include <simdjson.h>
#include <splitmr/error.h>
#include <splitmr/lines.h>
#include <splitmr/pattern.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "text/pattern_backtracker.h"
#include "text/pattern_frames.h"
#include "text/pattern_prefilter.h"
#include "text/pattern_regex.h"
#include "text/pattern_runs.h"
#include "text/pattern_syntax.h"
#include "text/pattern_translation.h"
#include "text/re2_text.h"
#include "text/stray_bytes.h"

namespace splitmr {
namespace {

using Scope = Regex::Scope;

// If the first lines of a block have a match in every so many bytes, PCRE2 searches the others.
constexpr size_t sample_bytes = 2048;
constexpr size_t bytes_per_dense_match = 32;

// After a record on which PCRE2 gave up, this many go straight to RE2. Without that, `count`
// with the pattern `(.*) (.*) 500 ` takes several times as long on a log.
constexpr int records_after_giving_up = 32;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

size_t line_start(std::string_view lines, size_t at) {
  while (at > 0 && !is_line_end(lines[at - 1])) --at;
  return at;
}

// Whether the pattern may hold \A, \z or (?-m), which would see the ends of the text in place of
// the ends of a line. A false alarm costs only speed.
bool may_see_ends_of_text(std::string_view pattern) {
  return RE2::PartialMatch(for_re2(pattern), RE2(R"(\\[Az]|\(\?[a-zU]*-[a-zU]*m)", RE2::Latin1));
}

// Neither library matches a stray byte, not even with a dot, but both take a surrogate.
std::optional<std::string> escaped_if_needed(std::string_view text, bool is_ascii) {
  if (is_ascii || simdjson::validate_utf8(text.data(), text.size())) return std::nullopt;
  return escape_stray_bytes(text);
}

}  // namespace

class Pattern::Compiled : public std::enable_shared_from_this<Compiled> {
 public:
  Compiled(std::string_view pattern, PatternOptions options)
      : source_(pattern, options),
        literals_(prefilter_literals(source_.re2_text, options)),
        needs_single_lines_(source_.needs_backtracking || may_see_ends_of_text(source_.text)),
        knows_unicode_(!options.is_ascii && needs_frames(source_.text)),
        tries_pcre2_(source_.needs_backtracking || libraries_agree_on(source_)),
        matches_runs_(matches_runs(source_)),
        memory_(matches_runs_ ? RunFinder::memory : 0) {
    for (const bool is_unicode : {false, true}) {
      if (is_unicode && !knows_unicode_) break;
      if (source_.needs_backtracking) {
        const Backtracker trial(pcre2_pattern(source_, is_unicode), source_);
        if (!trial.fault().empty()) source_.refuse(trial.fault());
        memory_ += Backtracker::stack_size;
      } else {
        // A thread has one Regex for each scope.
        memory_ += is_unicode ? Regex(source_, Scope::unicode_record).memory()
                              : 2 * Regex(source_, Scope::record).memory();
      }
    }
  }

  std::size_t memory() const { return memory_; }
  const PatternSource& source() const { return source_; }

  void find(std::string_view record, const Found& found) const {
    if (matches_runs_) return run_finder().find(record, false, found);
    const bool is_ascii = all_ascii(record);
    with_stray_bytes_escaped(record, is_ascii, found, [&](auto text, const Found& give) {
      const Backtracker* const first = backtracker_for(text, is_ascii);
      const std::optional<size_t> rest = first != nullptr ? first->find(text, give) : 0;
      if (!rest) return;
      if (first != nullptr) note_giving_up(record);
      regex_for(is_ascii, Scope::unicode_record).find(text, *rest, give);
    });
  }

  bool first_match(std::string_view record, std::span<std::string_view> groups,
                   std::string& scratch) const {
    const bool is_ascii = all_ascii(record);
    const auto escaped = escaped_if_needed(record, is_ascii);
    const std::string_view text = escaped ? *escaped : record;
    const Backtracker* const first = backtracker_for(text, is_ascii);
    std::optional<bool> answer = first != nullptr ? first->first_match(text, groups) : std::nullopt;
    if (!answer && first != nullptr) note_giving_up(record);
    if (!answer) answer = regex_for(is_ascii, Scope::unicode_groups).first_match(text, groups);
    if (!*answer || !escaped) return *answer;
    scratch.clear();
    scratch.reserve(groups.size() * record.size());  // so that no group moves
    for (std::string_view& group : groups) {
      const size_t start = scratch.size();
      group = std::string_view(scratch.append(unescape_stray_bytes(group))).substr(start);
    }
    return true;
  }

  void find_in_lines(std::string_view lines, const Found& found) const {
    lines.remove_prefix(find_by_prefilter(lines, found));
    if (matches_runs_) return run_finder().find(lines, true, found);
    if (!needs_single_lines_) {
      const std::string_view sample = lines.substr(0, find_line_end(lines, sample_bytes));
      size_t matches = 0;
      find_together(sample, [&](std::string_view match) {
        ++matches;
        found(match);
      });
      lines.remove_prefix(sample.size());
      const bool is_dense = matches * bytes_per_dense_match > sample.size();
      if (!is_dense || !tries_pcre2_) return find_together(lines, found);
    }
    for (const std::string_view line : LineRange(lines)) find(line, found);
  }

 private:
  // What one thread has compiled so far. Neither library can search from two threads without locks.
  struct Programs {
    const Compiled* owner;
    std::weak_ptr<const Compiled> life;
    std::array<std::optional<Regex>, 4> regexes;             // By scope.
    std::array<std::optional<Backtracker>, 2> backtrackers;  // For ASCII's classes, and Unicode's.
    int records_for_re2 = 0;                                 // Before PCRE2 gets another.
    std::optional<RunFinder> run_finder;
  };

  static void with_stray_bytes_escaped(std::string_view text, bool is_ascii, const Found& found,
                                       const auto& search) {
    const auto escaped = escaped_if_needed(text, is_ascii);
    if (!escaped) return search(text, found);
    search(std::string_view(*escaped),
           [&](std::string_view match) { found(unescape_stray_bytes(match)); });
  }

  // Gives RE2 as many lines at once as it can search without frames.
  void find_together(std::string_view lines, const Found& found) const {
    for (size_t at = 0; knows_unicode_ && (at = skip_ascii(lines, 0)) < lines.size();) {
      const size_t start = line_start(lines, at);
      find_at_once(lines.substr(0, start), found);
      lines.remove_prefix(start);
      find(take_line(lines), found);
    }
    find_at_once(lines, found);
  }

  void find_at_once(std::string_view lines, const Found& found) const {
    if (lines.empty()) return;
    std::string with_lf;
    if (lines.find('\r') != std::string_view::npos) {
      // CRLF becomes two line ends, but the empty line between them has nothing to find.
      with_lf = lines;
      for (char& c : with_lf) c = c == '\r' ? '\n' : c;
      lines = with_lf;
    }
    with_stray_bytes_escaped(lines, knows_unicode_, found, [&](auto text, const Found& give) {
      regex(Scope::lines).find(text, 0, give);
    });
  }

  // Searches the lines that pass the prefilter, while that pays. Returns the bytes dealt with.
  size_t find_by_prefilter(std::string_view lines, const Found& found) const {
    Prefilter prefilter(literals_, lines);
    if (!prefilter.is_reliable()) return 0;
    size_t searched = 0;
    for (size_t at = 0; (at = prefilter.next(at)) != std::string_view::npos;) {
      const size_t start = line_start(lines, at);
      if (searched > 4096 && searched > start / 2) return start;
      at = std::min(find_line_end(lines, at), lines.size());
      find(lines.substr(start, at - start), found);
      searched += at - start;
      ++at;
    }
    return lines.size();
  }

  // Null if the text is for RE2 alone.
  const Backtracker* backtracker_for(std::string_view text, bool is_ascii) const {
    if (!tries_pcre2_) return nullptr;
    Programs& own = programs();
    if (own.records_for_re2 > 0 && --own.records_for_re2 > 0) return nullptr;
    if (!is_ascii && !source_.needs_backtracking && !libraries_know(text)) return nullptr;
    const bool is_unicode = knows_unicode_ && !is_ascii;
    std::optional<Backtracker>& backtracker = own.backtrackers[is_unicode ? 1 : 0];
    if (!backtracker) backtracker.emplace(pcre2_pattern(source_, is_unicode), source_);
    return backtracker->fault().empty() ? &*backtracker : nullptr;
  }

  void note_giving_up(std::string_view record) const {
    if (source_.needs_backtracking) {
      throw Error(
          fmt::format(
              "the pattern {} backtracks too much on the record that starts {}. Bound its repeats, "
              "as in .{{0,100}} for .*, or make them possessive, as in \\w++ for \\w+.",
              source_.quoted, shell_word(record.substr(0, 60))),
          "the pattern backtracks too much.");
    }
    programs().records_for_re2 = records_after_giving_up;
  }

  const Regex& regex_for(bool is_ascii, Scope framed) const {
    return regex(knows_unicode_ && !is_ascii ? framed : Scope::record);
  }

  const Regex& regex(Scope scope) const {
    std::optional<Regex>& regex = programs().regexes[static_cast<size_t>(scope)];
    return regex ? *regex : regex.emplace(source_, scope);
  }

  RunFinder& run_finder() const {
    std::optional<RunFinder>& finder = programs().run_finder;
    if (finder) return *finder;
    return finder.emplace([this](std::string_view character) {
      std::string unused;
      return first_match(character, {}, unused);
    });
  }

  Programs& programs() const {
    thread_local std::list<Programs> all;
    for (Programs& programs : all) {
      if (programs.owner == this && !programs.life.expired()) return programs;
    }
    all.remove_if([](const Programs& programs) { return programs.life.expired(); });
    Programs& programs = all.emplace_back();
    programs.owner = this;
    programs.life = weak_from_this();
    return programs;
  }

  PatternSource source_;
  std::vector<std::string> literals_;
  bool needs_single_lines_;
  bool knows_unicode_;  // It has \w, \d, \s or \b, and they mean more than ASCII.
  bool tries_pcre2_;
  bool matches_runs_;
  std::size_t memory_;
};

Pattern::Pattern(std::string_view regex, PatternOptions options)
    : compiled_(std::make_shared<Compiled>(regex, options)) {}

std::size_t Pattern::memory() const { return compiled_->memory(); }

void Pattern::find(std::string_view record, const Found& found) const {
  compiled_->find(record, found);
}

bool Pattern::first_match(std::string_view record, std::span<std::string_view> groups,
                          std::string& scratch) const {
  return compiled_->first_match(record, groups, scratch);
}

std::vector<std::string> Pattern::group_names() const { return compiled_->source().group_names; }

void Pattern::find_in_lines(std::string_view lines, const Found& found) const {
  compiled_->find_in_lines(lines, found);
}

}  // namespace splitmr
