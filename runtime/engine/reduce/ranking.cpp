#include "engine/reduce/ranking.h"

#include <splitmr/detail/sort_bytes.h>

#include "engine/commit/part_output.h"
#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"

namespace splitmr {

RankedOutput::RankedOutput(Task& task, Shuffle& ranking, unsigned worker)
    : Output(task, task.job->output.format), top_(*task.job->top), runs_(ranking, worker) {
  takes_whole_lines_ = true;
}

void RankedOutput::take_line(std::string_view line, std::optional<std::int64_t> first_integer) {
  if (!first_integer)
    throw UsageError("--top ranks lines by an integer, and this job writes none.");
  if (!can_win(*first_integer, task().group)) return;
  key_.clear();
  detail::encode_field(key_, Descending(*first_integer));
  runs_.collect(0, key_.append(task().group), line);
  release_if_large(key_);
}

// A line cannot be among the top N if this thread alone has seen N that are better.
bool RankedOutput::can_win(std::int64_t count, std::string_view key) {
  if (top_ > 1 << 14 || top_ == 0) return top_ > 0;
  key = key.substr(0, 64);
  if (best_.size() == top_) {
    const auto& [worst_count, worst_key] = best_.top();
    if (count == worst_count.value && key >= worst_key) return key == worst_key;
    best_.pop();
  }
  best_.emplace(count, key);
  if (best_.size() == top_) least_rank_ = best_.top().first.value;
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
      Descending<std::int64_t> rank;
      std::string unused;
      detail::decode(line->key, rank, unused);
      part.write_line(line->value, rank.value);
    }
    part.finish();
    run.count(Counter::reduce_output_records, static_cast<std::int64_t>(part.lines()));
  });
}

}  // namespace splitmr
