#include "engine/map/map_input.h"

#include <splitmr/lines.h>

namespace splitmr {

std::uint64_t length_of(const Slice& slice, const Split& split) {
  return slice.is_whole_split ? split.length() : slice.chunk.length;
}

SliceRecords::SliceRecords(const InputFormat& format, Task& task, const Slice& slice,
                           ReadContext& context)
    : format_(format), task_(task), slice_(slice), context_(context) {
  context_.bytes_read = 0;
  context_.skipped = {};
  open_next_chunk();
}

bool SliceRecords::open_next_chunk() {
  has_ended_ = chunks_opened_ == (slice_.is_whole_split ? task_.split.chunks.size() : 1);
  if (has_ended_) return false;
  task_.chunk = &task_.split.chunks[slice_.chunk_index + chunks_opened_++];
  reader_.reset();  // It shares the context with the next.
  reader_ = format_.open(slice_.is_whole_split ? *task_.chunk : slice_.chunk, context_);
  return true;
}

bool SliceRecords::next(Record& record) {
  while (!reader_->next(record)) {
    if (!open_next_chunk()) return false;
  }
  return true;
}

bool SliceRecords::next_block(LineBlock& block) {
  while (!reader_->next_block(block)) {
    if (!open_next_chunk()) return false;
  }
  return true;
}

std::uint64_t SliceRecords::bytes_read() const {
  if (task_.chunk->file->is_pipe) return context_.bytes_read;
  const std::uint64_t length = length_of(slice_, task_.split);
  return has_ended_ ? length : std::min<std::uint64_t>(context_.bytes_read, length);
}

CountedInput::CountedInput(Task& task, Records& records, std::span<const Chunk> chunks)
    : task_(task), records_(records), chunks_(chunks) {
  const Selection* const selection = task.job->selection.get();
  const auto is_changed = [&](const Chunk& chunk) { return selection->applies_to(*chunk.file); };
  if (selection == nullptr || std::ranges::none_of(chunks, is_changed)) return;
  selector_ = std::make_unique<Selector>(*selection);
  selects_from_blocks_ = reads_blocks();
}

bool CountedInput::read(Record& record) {
  if (!records_.next(record)) return false;
  count(1, record.text.size());
  return true;
}

bool CountedInput::read_selected(Record& record) {
  do {
    if (!selects_from_blocks_) {
      if (!read(record)) return false;
    } else {
      if (unread_.text.empty() && !next_block(unread_)) return false;
      selector_->take_line(unread_, record);
    }
  } while (!selector_->keep(record, *task_.chunk->file));
  return true;
}

bool CountedInput::next(Record& record) {
  if (!(selector_ ? read_selected(record) : read(record))) return false;
  if (task_.shows(Stage::map_input)) [[unlikely]] {
    const std::string key =
        task_.job->format->has_keys() ? std::string(record.key) : std::to_string(record.offset);
    task_.show({Stage::map_input, key, record.text});
  }
  return true;
}

bool CountedInput::has_blocks() const {
  return !selector_ && !task_.shows(Stage::map_input) && reads_blocks();
}

bool CountedInput::reads_blocks() const {
  const auto has_them = [&](const Chunk& chunk) {
    return task_.job->format->reads_blocks_of(*chunk.file);
  };
  return std::ranges::all_of(chunks_, has_them);
}

bool CountedInput::next_block(LineBlock& block) {
  if (!records_.next_block(block)) return false;
  count(count_lines(block.text), block.text.size());
  return true;
}

void CountedInput::count(std::uint64_t records, std::size_t bytes) {
  count_ += records;
  bytes_since_check_ += bytes + 1;
  if (bytes_since_check_ < 1 << 20) [[likely]]
    return;
  bytes_since_check_ = 0;
  task_.check_stop();
  report_progress();
}

void CountedInput::report_progress() {
  const std::uint64_t done = records_.bytes_read();
  if (done <= reported_) return;
  task_.observer->progressed(Phase::map, done - reported_, task_.job->splits.total_bytes());
  reported_ = done;
}

void CountedInput::finish() {
  report_progress();
  const Skipped skipped = records_.skipped();
  Counters& counters = task_.counters;
  counters[Counter::map_input_records] += count_ - skipped.headers;
  counters[Counter::overlong_lines_skipped] += skipped.overlong_lines;
  for (const auto& [name, count] : {std::pair("BLANK_ROWS", skipped.blank_rows),
                                    {"LINES_ABOVE_HEADER", skipped.title_lines},
                                    {"HEADER_COPIES", skipped.header_copies},
                                    {"BAD_ROWS", skipped.bad_rows},
                                    {"PADDED_ROWS", skipped.padded_rows}}) {
    if (count > 0) counters.own("INPUT", name) += static_cast<std::int64_t>(count);
  }
  if (!selector_) return;
  selector_->report([&](auto group, auto name, auto count) { counters.own(group, name) += count; });
}

}  // namespace splitmr
