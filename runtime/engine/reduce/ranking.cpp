#include "engine/reduce/ranking.h"

#include <splitmr/detail/sort_bytes.h>

#include "engine/commit/part_output.h"
#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"

namespace splitmr {
namespace {

// The first byte of a ranked line's key says what follows it.
constexpr char by_count = 'c';
constexpr char by_rank = 'r';

}  // namespace

RankedOutput::RankedOutput(Task& task, Shuffle& ranking, unsigned worker)
    : Output(task, task.job->output.format), top_(*task.job->top), runs_(ranking, worker) {
  takes_whole_lines_ = true;
}

void RankedOutput::take_line(std::string_view line, std::optional<std::int64_t> first_integer) {
  if (!first_integer && rank_.empty())
    throw UsageError("--top ranks lines by an integer, and this job writes none.");
  key_.assign(1, rank_.empty() ? by_count : by_rank).append(rank_);
  if (rank_.empty()) detail::encode_field(key_, Descending(first_integer.value_or(0)));
  key_.append(task().group);
  if (can_win(key_, first_integer.value_or(0))) runs_.collect(0, key_, line);
  release_if_large(key_);
}

// A line cannot be among the top N if this thread alone has seen N that are better.
bool RankedOutput::can_win(std::string_view key, std::int64_t count) {
  if (top_ > 1 << 14 || top_ == 0) return top_ > 0;
  key = key.substr(0, 80);
  if (best_.size() == top_) {
    if (key >= best_.top().first) return key == best_.top().first;
    best_.pop();
  }
  best_.emplace(key, count);
  if (best_.size() < top_) return true;
  if (rank_.empty()) least_count_ = best_.top().second;
  worst_rank_ = std::string_view(best_.top().first).substr(1);
  return true;
}

Shuffle make_ranking(JobRun& run) {
  return run.make_shuffle(1, run.budget.output_queue / run.budget.threads);
}

void write_ranking(JobRun& run, Shuffle& ranking) {
  ranking.merge_passes();
  const KeyRanges ranges(
      ranking, {.is_shared = !run.plan.is_classic, .range_bytes = run.budget.range_bytes});
  const std::uint64_t top = *run.plan.top;
  run.write_pieces(ranges.size(), [&](std::uint64_t index, unsigned /*worker*/) {
    const KeyRange range = ranges[index];
    ranking.wait_for_memory(range.segments, index);
    Task task = run.make_task(Phase::reduce);
    task.shown_stages = ~0U;  // An observer that needs no records declines the first.
    PartOutput part(run.parts, task, run.budget.output_buffer);
    part.start({0, index, index + 1, range.is_first, range.is_last}, range.is_first, range.is_last);
    Merger lines(range.segments, ranking.sizes().merge_buffers, 0, task.stop);
    for (const Shuffled* line;
         range.records_before + part.lines() < top && (line = lines.next()) != nullptr;) {
      Descending<std::int64_t> count;
      std::string unused;
      const bool has_count = line->key.front() == by_count;
      if (has_count) detail::decode(line->key.substr(1), count, unused);
      part.write_line(line->value, has_count ? std::optional(count.value) : std::nullopt);
    }
    part.finish();
    run.count(Counter::reduce_output_records, static_cast<std::int64_t>(part.lines()));
  });
}

}  // namespace splitmr
