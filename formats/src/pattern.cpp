// Searches many lines at once. Starting RE2 on each line would cost more than the search itself,
// so only the lines that hold a clue are searched; where clues are lacking or everywhere, all the
// lines are searched as one text.
#include "splitmr/pattern.h"

#include <algorithm>
#include <list>
#include <string>
#include <vector>

#include "pattern_clues.h"
#include "pattern_regex.h"
#include "splitmr/lines.h"

namespace splitmr {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

size_t line_start(std::string_view lines, size_t at) {
  while (at > 0 && !is_line_end(lines[at - 1])) --at;
  return at;
}

// Whether the pattern may hold \A, \z or (?-m), which would see the ends of the text in place of
// the ends of a line. A false alarm costs only speed.
bool may_see_ends_of_text(std::string_view pattern) {
  return RE2::PartialMatch(pattern, RE2(R"(\\[Az]|\(\?[a-zU]*-[a-zU]*m)", RE2::Latin1));
}

}  // namespace

class Pattern::Compiled : public std::enable_shared_from_this<Compiled> {
 public:
  Compiled(std::string_view pattern, PatternOptions options)
      : pattern_(pattern), options_(options), needs_single_lines_(may_see_ends_of_text(pattern)) {
    const Regex first(pattern, options, Regex::Scope::record);
    clues_ = clues_of(first.re2());
    // One Regex for each scope, and what compiling and running a large program takes beside.
    memory_ = 2 * first.re2().options().max_mem() + 40 * first.re2().ProgramSize();
  }

  std::size_t memory() const { return memory_; }

  void find(std::string_view record, const Found& found) const {
    regex(Regex::Scope::record).find(record, found);
  }

  void find_in_lines(std::string_view lines, const Found& found) const {
    lines.remove_prefix(find_by_clues(lines, found));
    if (lines.empty()) return;
    if (needs_single_lines_) {
      while (!lines.empty()) find(take_line(lines), found);
    } else if (lines.find('\r') == std::string_view::npos) {
      regex(Regex::Scope::lines).find(lines, found);
    } else {
      // CRLF becomes two line ends, but the empty line between them has nothing to find.
      std::string with_lf(lines);
      for (char& c : with_lf) c = c == '\r' ? '\n' : c;
      regex(Regex::Scope::lines).find(with_lf, found);
    }
  }

 private:
  // Searches the lines that hold a clue, for as long as that pays. Returns the bytes dealt with.
  size_t find_by_clues(std::string_view lines, const Found& found) const {
    ClueFinder finder(clues_, lines);
    if (!finder.is_reliable()) return 0;
    const Regex& single = regex(Regex::Scope::record);
    size_t searched = 0;
    for (size_t at = 0; (at = finder.next(at)) != std::string_view::npos;) {
      const size_t start = line_start(lines, at);
      if (searched > 4096 && searched > start / 2) return start;
      at = std::min(find_line_end(lines, at), lines.size());
      single.find(lines.substr(start, at - start), found);
      searched += at - start;
      ++at;
    }
    return lines.size();
  }

  // The calling thread's own Regex, made on first use.
  const Regex& regex(Regex::Scope scope) const {
    struct Entry {
      Entry(const Compiled& of, Regex::Scope its_scope)
          : owner(&of),
            life(of.weak_from_this()),
            scope(its_scope),
            regex(of.pattern_, of.options_, its_scope) {}
      const Compiled* owner;
      std::weak_ptr<const Compiled> life;
      Regex::Scope scope;
      Regex regex;
    };
    thread_local std::list<Entry> entries;
    for (const Entry& entry : entries) {
      if (entry.owner == this && entry.scope == scope && !entry.life.expired()) return entry.regex;
    }
    entries.remove_if([](const Entry& entry) { return entry.life.expired(); });
    return entries.emplace_back(*this, scope).regex;
  }

  std::string pattern_;
  PatternOptions options_;
  std::vector<std::string> clues_;
  bool needs_single_lines_;
  std::size_t memory_ = 0;
};

Pattern::Pattern(std::string_view regex, PatternOptions options)
    : compiled_(std::make_shared<Compiled>(regex, options)) {}

std::size_t Pattern::memory() const { return compiled_->memory(); }

void Pattern::find(std::string_view record, const Found& found) const {
  compiled_->find(record, found);
}

void Pattern::find_in_lines(std::string_view lines, const Found& found) const {
  compiled_->find_in_lines(lines, found);
}

}  // namespace splitmr
