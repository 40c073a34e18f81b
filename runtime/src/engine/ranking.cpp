#include "engine/ranking.h"

#include <splitmr/detail/sort_bytes.h>

#include "shuffle/merger.h"

namespace splitmr {

RankedOutput::RankedOutput(JobRun& run, Task& task, Shuffle& ranking, unsigned worker)
    : Output(task, run.plan.settings.text(keys::output_separator)),
      top_(*run.spec.top),
      runs_(ranking, worker) {
  takes_whole_lines_ = true;
}

void RankedOutput::take_line(std::string_view line, std::optional<std::int64_t> first_integer) {
  if (!first_integer)
    throw UsageError("--top ranks lines by an integer, and this job writes none.");
  if (!can_win(*first_integer)) return;
  runs_.collect(0, detail::encode(Descending(*first_integer), key_, true), line);
}

// A line cannot be among the top N if this thread alone has seen N that are as good.
bool RankedOutput::can_win(std::int64_t count) {
  if (top_ > 1 << 14) return true;
  if (best_.size() == top_) {
    if (top_ == 0 || count <= best_.top()) return false;
    best_.pop();
  }
  best_.push(count);
  return true;
}

void write_ranking(JobRun& run, Shuffle& ranking, Parts& parts) {
  ranking.merge_passes();
  Task task = run.make_task(Phase::reduce);
  task.shown_stages = run.spec.observers.empty() ? 0 : ~0U;  // Those that want none say so.
  PartOutput part(parts, task, run.budget.output_buffer);
  part.start({});
  Merger lines(ranking.whole_runs(), run.budget.merge_buffers, 0, run.stop());
  for (const Shuffled* line; part.lines() < *run.spec.top && (line = lines.next()) != nullptr;) {
    part.write(line->value);
  }
  part.finish();
  run.counters()[Counter::reduce_output_records] = part.lines();
}

}  // namespace splitmr
