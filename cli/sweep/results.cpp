#include "cli/sweep/results.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace splitmr::cli {
namespace {

using Row = std::vector<std::string>;

// The first column is set to the left, and so are the rest unless they `are_figures`.
std::string table(const std::vector<Row>& rows, bool are_figures) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i > 0 && are_figures ? fmt::format("{:>{}}  ", row[i], widths[i])
                                   : fmt::format("{:<{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string figures(const std::vector<SweepRun>& runs) {
  std::vector<Row> rows{
      {"", "split size", "maps", "seconds", "shuffle bytes", "map skew", "reduce skew", "output"}};
  for (const SweepRun& run : runs) {
    const char* const output = rows.size() == 1 ? "first" : run.difference ? "differs" : "same";
    rows.push_back({run.options, run.uses_split_size ? with_commas(run.split_size) : "-",
                    with_commas(run.maps), fmt::format("{:.3f}", run.seconds),
                    with_commas(run.shuffle_bytes), fmt::format("{:.2f}", run.map_skew),
                    fmt::format("{:.2f}", run.reduce_skew), output});
  }
  return table(rows, true);
}

// The largest value fills its column. A skew's bar is what it has over 1, so an even load has none.
std::string chart(const std::vector<SweepRun>& runs) {
  constexpr double width = 12;
  const auto measures = [](const SweepRun& run) {
    return std::array{static_cast<double>(run.maps), run.seconds,
                      static_cast<double>(run.shuffle_bytes), run.map_skew - 1,
                      run.reduce_skew - 1};
  };
  std::array most{1.0, 1e-6, 1.0, 1.0, 1.0};
  for (const SweepRun& run : runs) {
    std::ranges::transform(most, measures(run), most.begin(), std::ranges::max);
  }
  std::vector<Row> rows{{"", "maps", "seconds", "shuffle", "map skew", "reduce skew"}};
  for (const SweepRun& run : runs) {
    Row& row = rows.emplace_back(Row{run.options});
    for (std::size_t i = 0; const double value : measures(run)) {
      const long length = std::lround(value / most.at(i++) * width);
      row.push_back(length > 0 ? std::string(length, '#') : ".");
    }
  }
  return table(rows, false);
}

std::string difference_text(const SweepRun& first, const SweepRun& other) {
  return fmt::format("The first difference is at line {} of the parts, joined:\n",
                     with_commas(other.difference->line)) +
         table({{"  " + first.options, other.difference->first},
                {"  " + other.options, other.difference->second}},
               false);
}

}  // namespace

const SweepRun* SweepResults::first_to_differ() const {
  const auto run = std::ranges::find_if(runs, [](auto& one) { return one.difference.has_value(); });
  return run != runs.end() ? &*run : nullptr;
}

std::string SweepResults::lesson() const {
  const auto differs_by_itself = [](const SweepRun& run) {
    return run.difference && run.has_first_splits;
  };
  if (cause == Cause::rounding)
    return "only the last digits of numbers differ, since floating point depends on the order in "
           "which it is added";
  if (cause == Cause::line_order) return "the same lines come in another order";
  if (cause == Cause::chance || std::ranges::any_of(runs, differs_by_itself)) {
    return "the same splits gave different results, so this job depends on something else, such "
           "as chance, the time or a setting";
  }
  if (first_to_differ() != nullptr) return "this job's result depends on its splits";
  if (runs.size() < 2 || !std::ranges::all_of(runs, &SweepRun::has_first_splits)) return "";
  return "every run had the same splits, so the settings changed nothing. `splitmr splits` says "
         "why";
}

std::string SweepResults::text() const {
  const SweepRun* other = first_to_differ();
  const std::string why = lesson();
  return fmt::format(
      "{}\n{}\n{}Skew is the largest task over the mean: in bytes for maps, in records for "
      "reduces.\n"
      "{}\n\n{}",
      figures(runs), chart(runs),
      runs.size() > 1
          ? "The fastest run was " + std::ranges::min(runs, {}, &SweepRun::seconds).options + ".\n"
          : "",
      is_classic ? "Run as --classic, with one thread and one combine for each task, as in Hadoop. "
                   "--helping lifts that."
                 : "Run with --helping: threads share tasks, which hides what a setting costs on "
                   "Hadoop.",
      other == nullptr
          ? "The outputs agree" + (why.empty() ? "" : ", but " + why) + ".\n"
          : "The outputs disagree: " + why + ".\n" + difference_text(runs.front(), *other));
}

void SweepResults::add_members(JsonWriter& json, bool with_records) const {
  json.array("runs");
  for (const SweepRun& run : runs) {
    json.object()
        .text("options", run.options)
        .number("maps", run.maps)
        .number("split_size", run.split_size)
        .flag("uses_split_size", run.uses_split_size)
        .number("seconds", run.seconds)
        .number("shuffle_bytes", run.shuffle_bytes)
        .number("map_skew", run.map_skew)
        .number("reduce_skew", run.reduce_skew)
        .flag("agrees", !run.difference)
        .end();
  }
  const SweepRun* other = first_to_differ();
  json.end().flag("outputs_agree", other == nullptr).text("lesson", lesson());
  if (other == nullptr) return;
  json.object("difference")
      .number("run", other - runs.data())
      .number("line", other->difference->line);
  if (with_records) json.text("text", difference_text(runs.front(), *other));
  json.end();
}

}  // namespace splitmr::cli
