// The search for every match in one text.
#include "text/pattern_regex.h"

#include <splitmr/error.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <optional>
#include <vector>

#include "text/pattern_frames.h"
#include "text/re2_text.h"

namespace splitmr {
namespace {

using namespace std::chrono_literals;

std::string source_for(const std::string& source, Regex::Scope scope) {
  if (scope == Regex::Scope::unicode_record) return framed_pattern(source);
  if (scope == Regex::Scope::unicode_groups) return from_a_frames_start(framed_pattern(source));
  return scope == Regex::Scope::lines ? "(?m)" + source : source;
}

RE2::Options options_for(const PatternSource& source, Regex::Scope scope) {
  RE2::Options result = re2_options(source.options);
  result.set_never_nl(scope == Regex::Scope::lines);
  if (scope == Regex::Scope::unicode_record || scope == Regex::Scope::unicode_groups) {
    // Frames make a program larger, and what fits without them must fit with them.
    const std::int64_t plain_size = RE2(source.re2_text, result).ProgramSize();
    result.set_max_mem(std::max(result.max_mem(), 1024 * plain_size));
  }
  return result;
}

// One search takes linear time, but all of them together need not: in a long run of x, `x*y|x`
// reads to the end before it settles for each single x. RE2 does not tell how far it read, so this
// watches for searches that take much longer than their progress explains.
class Watchdog {
 public:
  void before_search() {
    // The clock costs more than most searches, so it only samples them until one is slow.
    is_timing_ = ++searches_ % 251 == 0 || wasted_ > 0s;
    if (is_timing_) start_ = processor_time();
  }

  // Whether to give up.
  bool after_search(size_t progress) {
    if (!is_timing_) return false;
    const auto fair = 20us + 1us * static_cast<int64_t>(progress);
    wasted_ += std::max(processor_time() - start_ - fair, 0ns);
    return wasted_ > 3s;
  }

 private:
  static std::chrono::nanoseconds processor_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1s + time.tv_nsec * 1ns;
  }

  size_t searches_ = 0;
  bool is_timing_ = false;
  std::chrono::nanoseconds start_{};
  std::chrono::nanoseconds wasted_{};
};

}  // namespace

Regex::Regex(const PatternSource& source, Scope scope)
    : re2_(source_for(source.re2_text, scope), options_for(source, scope)),
      group_(source.options.group),
      scope_(scope) {
  if (!re2_.ok()) throw UsageError("the pattern is too large. Shorten it, or add --ascii.");
}

std::size_t Regex::memory() const {
  // The second term is what compiling and running a large program takes.
  return re2_.options().max_mem() + 20 * static_cast<std::size_t>(re2_.ProgramSize());
}

void Regex::find(std::string_view text, size_t from, const Pattern::Found& found) const {
  if (scope_ != Scope::unicode_record) return find_all(text, from, found);
  FramedText framed(text);
  find_all(framed.frames(), framed.frame_at(from),
           [&](std::string_view match) { found(framed.text_in(match)); });
}

bool Regex::first_match(std::string_view text, std::span<std::string_view> groups) const {
  std::optional<FramedText> framed;
  if (scope_ == Scope::unicode_groups) text = framed.emplace(text).frames();
  thread_local std::vector<re2::StringPiece> pieces;
  pieces.resize(groups.empty() ? 0 : groups.size() + 1);
  if (!re2_.Match(for_re2(text), 0, text.size(), RE2::UNANCHORED, pieces.data(), pieces.size()))
    return false;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    groups[i] = {pieces[i + 1].data(), pieces[i + 1].size()};
    if (!framed || groups[i].empty()) continue;
    framed->rewind();
    groups[i] = framed->text_in(groups[i]);
  }
  return true;
}

void Regex::find_all(std::string_view text, size_t from, const Pattern::Found& found) const {
  // Most jobs want the whole match, which needs no allocation.
  re2::StringPiece whole;
  std::vector<re2::StringPiece> several(group_ == 0 ? 0 : group_ + 1);
  re2::StringPiece* const groups = group_ == 0 ? &whole : several.data();
  Watchdog watchdog;
  for (size_t at = from; at < text.size();) {
    watchdog.before_search();
    if (!re2_.Match(for_re2(text), at, text.size(), RE2::UNANCHORED, groups, group_ + 1)) return;
    const size_t end = groups[0].data() + groups[0].size() - text.data();
    if (watchdog.after_search(end - at)) {
      throw Error(
          "the pattern is too slow for a very long record: it reads far ahead before each match. "
          "Bound its repeats, as in .{0,100} for .*, or cut the record up with --delimiter.");
    }
    if (!groups[group_].empty()) found({groups[group_].data(), groups[group_].size()});
    at = groups[0].empty() ? end + 1 : end;
  }
}

}  // namespace splitmr
