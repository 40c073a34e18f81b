#include "engine/shuffle/run.h"

#include <splitmr/error.h>

#include <algorithm>

namespace splitmr {
namespace {

constexpr std::size_t spill_buffer = 256 << 10;

// A search for `key` starts at the entry before this one, so nothing earlier is ever read for it.
auto first_entry_from(const Run& run, std::string_view key) {
  return std::ranges::lower_bound(run.index, key, {}, &IndexEntry::key);
}

}  // namespace

void read_spilled(const Run& run, std::uint64_t offset, std::span<char> into) {
  if (run.file->read_at(run.file_offset + offset, into) < into.size())
    throw Error(run.file->name() + " was cut short while the job ran. Check the disk.");
}

std::vector<RunSegment> segments_of(std::span<const Run> runs) {
  std::vector<RunSegment> segments;
  segments.reserve(runs.size());
  for (const Run& run : runs) segments.push_back({&run, 0, run.size});
  return segments;
}

RunWriter::RunWriter(std::uint64_t size, std::size_t index_stride)
    : run_{Pages(size + stored_padding)},
      next_(run_.memory.data()),
      free_(size),
      index_stride_(index_stride) {}

RunWriter::RunWriter(SpillFile& spill, std::size_t index_stride)
    : RunWriter(spill_buffer, index_stride) {
  spill_ = &spill;
  run_.file = &spill.file;
  run_.file_offset = spill.size;
}

void RunWriter::index(std::string_view key) {
  assert(run_.index.empty() || run_.index.back().key <= key);
  run_.index.push_back(
      {run_.size, run_.records, std::string(key.substr(0, IndexEntry::longest_key))});
  next_indexed_ = run_.size + index_stride_;
}

void RunWriter::add_after_flush(std::string_view bytes) {
  spill_->file.write({run_.memory.data(), next_});
  next_ = run_.memory.data();
  free_ = spill_buffer;
  if (bytes.size() > free_) return spill_->file.write(bytes);
  next_ = std::copy(bytes.begin(), bytes.end(), next_);
  free_ -= bytes.size();
}

Run RunWriter::finish() {
  if (spill_ != nullptr) {
    add_after_flush({});
    spill_->size += run_.size;
    run_.memory = Pages();
  }
  run_.index.shrink_to_fit();
  return std::move(run_);
}

RunCursor::RunCursor(const RunSegment& segment, std::span<char> buffer)
    : run_(segment.run), end_(segment.end), buffer_(buffer) {
  if (run_->file == nullptr) {
    next_ = run_->memory.data() + segment.begin;
    filled_ = run_->memory.data() + segment.end;
  } else {
    next_ = filled_ = buffer_.data();
    unread_ = segment.end - segment.begin;
  }
}

bool RunCursor::refill() {
  record_ = {};
  if (unread_ == 0) return false;
  const std::size_t kept = filled_ - next_;
  std::memmove(buffer_.data(), next_, kept);
  const std::size_t wanted =
      std::min<std::uint64_t>(buffer_.size() - stored_padding - kept, unread_);
  read_spilled(*run_, end_ - unread_, buffer_.subspan(kept, wanted));
  unread_ -= wanted;
  next_ = buffer_.data();
  filled_ = next_ + kept + wanted;
  return true;
}

// A record lies between two neighbours in the index.
std::size_t largest_record_in(const RunSegment& segment) {
  const std::vector<IndexEntry>& index = segment.run->index;
  auto next = std::ranges::upper_bound(index, segment.begin, {}, &IndexEntry::offset);
  std::uint64_t largest = 0;
  std::uint64_t from = segment.begin;
  for (; next != index.end() && next->offset < segment.end; from = next++->offset) {
    largest = std::max(largest, next->offset - from);
  }
  return std::min<std::uint64_t>(std::max(largest, segment.end - from),
                                 segment.run->largest_record);
}

void discard_before(const Run& run, std::string_view key) {
  const auto after = first_entry_from(run, key);
  if (after == run.index.begin()) return;
  if (run.file == nullptr) return run.memory.discard_before(after[-1].offset);
  run.file->discard(run.file_offset, after[-1].offset);
}

RunSegment segment_searched(const Run& run, std::string_view key) {
  const auto after = first_entry_from(run, key);
  if (after == run.index.begin()) return {&run, 0, 0};
  return {&run, after[-1].offset, after == run.index.end() ? run.size : after->offset};
}

RunPosition lower_bound(const Run& run, std::string_view key, Pages& scratch) {
  const auto after = first_entry_from(run, key);
  if (after == run.index.begin()) return {};
  // The answer is about halfway to the next entry, so small reads waste least.
  const std::size_t buffer = RunCursor::buffer_needed(run) + (8 << 10);
  if (run.file != nullptr && scratch.size() < buffer) scratch.resize(buffer);
  RunCursor cursor(segment_searched(run, key), {scratch.data(), run.file != nullptr ? buffer : 0});
  std::uint64_t rank = after[-1].rank;
  while (cursor.advance() && cursor.record().key < key) ++rank;
  return {cursor.offset(), rank};
}

}  // namespace splitmr
