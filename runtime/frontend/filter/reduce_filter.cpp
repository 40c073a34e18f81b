// --stream reduce: parse sorted lines in place of merging runs, and print what the parts would
// hold.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include "engine/reduce/reduce_task.h"
#include "frontend/command/hadoop_task.h"
#include "frontend/filter/feed.h"
#include "frontend/filter/filter.h"
#include "frontend/filter/line_format.h"

namespace splitmr {
namespace {

// The records on standard input, one partition at a time.
class SortedLines final : public SortedRecords {
 public:
  explicit SortedLines(const JobRun& run)
      : program_(*run.plan.program),
        // Escaping can make a record three times as long.
        reading_{.max_record = 3 * run.budget.max_record},
        feed_(reading_) {
    read_ahead();
  }

  // Nothing once all the lines are read.
  std::optional<std::uint32_t> next_partition() const {
    return has_ahead_ ? std::optional(ahead_.partition) : std::nullopt;
  }
  void open(std::uint32_t partition) { partition_ = partition; }

  Shuffled* next() override {
    if (next_partition() != partition_) return nullptr;
    std::swap(present_, ahead_);
    read_ahead();
    record_ = {present_.key, present_.value};
    return &record_;
  }

 private:
  void read_ahead() {
    const std::optional<std::string_view> line = feed_.line();
    has_ahead_ = line.has_value();
    if (!has_ahead_) return;
    ++lines_;
    if (!parse_line(*line, ahead_) || !program_.could_emit({ahead_.key, ahead_.value})) {
      throw Error(fmt::format(
          "line {} of standard input is malformed: {} is not a line that this job's --stream map "
          "prints. Run the same job on both sides, with only a sort between.",
          with_commas(lines_), excerpt_of(*line, 60)));
    }
    if (std::tie(ahead_.partition, ahead_.key, ahead_.order) <
        std::tie(present_.partition, present_.key, present_.order)) {
      throw Error(fmt::format(
          "standard input is not sorted: line {} belongs before line {}. Sort it with `LC_ALL=C "
          "sort`; under Hadoop, set stream.num.map.output.key.fields=4.",
          with_commas(lines_), with_commas(lines_ - 1)));
    }
  }

  const Program& program_;
  ReadContext reading_;
  Feed feed_;
  std::uint64_t lines_ = 0;
  std::uint32_t partition_ = 0;
  bool has_ahead_ = false;
  ParsedLine ahead_;
  ParsedLine present_;
  Shuffled record_;
};

}  // namespace

void filter_reduce(JobRun& run, const Assignment& assignment) {
  SortedLines lines(run);
  const HadoopTask hadoop = HadoopTask::from_environment();
  Shuffle ranking = make_ranking(run);
  ReduceTask task(run, 0, ranking);
  std::uint64_t pieces = 0;
  const auto reduce = [&](std::uint32_t partition, std::uint64_t id) {
    lines.open(partition);
    if (lines.next_partition() == partition) hadoop.check_partition(partition);
    task.reduce({id, pieces, pieces + 1}, false, 0, [&]() -> SortedRecords& { return lines; });
    while (lines.next() != nullptr) continue;  // A Streaming reducer may stop reading early.
    ++pieces;
  };

  // A reduce runs even if it has no records, since its cleanup may write some.
  if (!assignment.task) {
    for (std::uint32_t i = 0; i < run.plan.reduces || lines.next_partition(); ++i) reduce(i, i);
  } else if (run.plan.traits.partitions_by_range || !lines.next_partition()) {
    reduce(0, *assignment.task);  // Whoever shuffled the lines has cut the ranges.
  }
  while (const auto partition = lines.next_partition()) reduce(*partition, *partition);

  task.finish();
  if (run.plan.top) return write_ranking(run, ranking);
  run.parts.queue().add({.place = pieces, .starts_part = false}, {}, true);  // the end of the part
}

}  // namespace splitmr
