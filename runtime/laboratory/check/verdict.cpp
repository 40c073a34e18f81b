#include "laboratory/check/verdict.h"

#include <fmt/format.h>
#include <splitmr/detail/json.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

namespace splitmr {
namespace {

struct Kind {
  std::string_view name;
  std::string_view title;
  std::string_view lesson;
};

// In the order of Varied.
constexpr Kind kinds[] = {
    {"nothing", "the same run again",
     "The job depends on something beside its input, such as chance or the time. A cluster runs\n"
     "some tasks twice, and keeps either result. Seed any chance from the record itself."},
    {"combiner", "the combiner, zero to two times",
     "A cluster may run a combiner any number of times, on any part of a key's values. So it must\n"
     "emit what the mapper does, and not care how values are grouped. A mean of means is not the\n"
     "mean: pass on a sum and a count, and divide in the reducer."},
    {"maps", "other maps",
     "A mapper sees only its own split. "
     "One that drops its first line drops one in every split: know\n"
     "a header by its text. "
     "One that keeps a total has only a part: emit that, and add up the parts\n"
     "in a reducer."},
    {"reduces", "other reduces",
     "A reducer sees only its own keys. "
     "One that forgets its last group loses one in every reduce:\n"
     "print that after the loop. One that ranks or totals across keys needs them all: ask for one\n"
     "reduce, with --reduces 1 or mapreduce.job.reduces."},
    {"value_order", "other orders of values",
     "On a cluster a key's values come in any order. Sort them in the reducer, or ask for sorted\n"
     "values: SORT_VALUES in Python, --value-order sorted in Streaming, or group_by in C++."},
    {"expected", "the expected answer", ""},
    {"as_given", "the job as it was given", ""},
};

const Kind& kind_of(Varied varied) { return kinds[static_cast<int>(varied)]; }

std::string shown(std::string_view title, const Disagreement::Side& side) {
  constexpr std::size_t longest = 200;
  std::string text =
      fmt::format("\n{}: {}", title, side.count == 0 ? "no line" : count_of(side.count, "line"));
  for (const std::string& line : side.lines)
    text += "\n    " + (line.size() > longest ? excerpt_of(line, longest) : for_terminal(line));
  return text + (side.count > side.lines.size() ? "\n    ..." : "");
}

}  // namespace

void Verdict::add(Varied varied, const std::string& how, const Disagreement& difference) {
  const bool is_expected = varied == Varied::expected;
  keep_if_smallest(varied, difference.size(),
                   (is_expected ? "The answer is not the expected one."
                                : fmt::format("The answer changes {}.", how)) +
                       shown(is_expected ? "Only in the job's output" : "Only as the job was given",
                             difference.first) +
                       shown("Only " + how, difference.second));
}

void Verdict::add_failure(Varied varied, const std::string& how, std::string_view cause) {
  keep_if_smallest(varied, UINT64_MAX, fmt::format("The job fails {}:\n{}", how, cause));
}

void Verdict::keep_if_smallest(Varied varied, std::uint64_t size, const std::string& message) {
  Trials& trials = trials_[varied];
  ++trials.count;
  if (size == 0 || (trials.size != 0 && trials.size <= size)) return;
  const std::string_view lesson = kind_of(varied).lesson;
  trials.size = size;
  trials.message = fmt::format("{}{}{}", message, lesson.empty() ? "" : "\n", lesson);
}

void Verdict::add_doubt(const std::string& reason) {
  warn(reason);
  doubts_.push_back(reason);
}

bool Verdict::has_failed() const {
  return std::ranges::any_of(trials_, [](const auto& each) { return each.second.size > 0; });
}

std::string Verdict::text() const {
  std::string text;
  for (const auto& [varied, trials] : trials_) {
    text += fmt::format("{:<6}{}{}\n", trials.size == 0 ? "ok" : "FAIL", kind_of(varied).title,
                        trials.count > 1 ? fmt::format(" ({} runs)", trials.count) : "");
    for (std::string_view lines = trials.message; !lines.empty();)
      text += fmt::format("      {}\n", take_line(lines));
  }
  for (const std::string& warning : warnings_) text += fmt::format("warning: {}\n", warning);
  return text + (has_passed() ? "passed\n" : has_failed() ? "failed\n" : "could not tell\n");
}

std::string Verdict::json() const {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; });
  json.object().flag("passed", has_passed()).array("findings");
  for (const auto& [varied, trials] : trials_) {
    if (trials.size > 0)
      json.object().text("varied", kind_of(varied).name).text("message", trials.message).end();
  }
  if (!has_failed()) {
    for (const std::string& doubt : doubts_)
      json.object()
          .text("varied", "could_not_tell")
          .text("message", "The check could not tell: " + doubt)
          .end();
  }
  json.end().array("warnings");
  for (const std::string& warning : warnings_) json.text("", warning);
  json.end().end();
  return text;
}

}  // namespace splitmr
