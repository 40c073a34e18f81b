#include "engine/map/batches.h"

#include <splitmr/lines.h>

#include <cassert>
#include <utility>

namespace splitmr {

bool Batch::add(Record record) {
  const std::string_view whole = record.whole();
  const bool fits = whole.size() <= memory_.size() - used_;
  if (fits) {
    const char* const copy = memory_.data() + used_;
    used_ += whole.copy(memory_.data() + used_, whole.size());
    if (record.key.data() != nullptr) record.key = {copy, record.key.size()};
    record.text = {copy + whole.size() - record.text.size(), record.text.size()};
    record.cell_ends = {};
    record.cells = nullptr;
  }
  records_.push_back(record);
  return fits;
}

bool Batch::next(Record& record) {
  if (next_ == records_.size()) return false;
  Record& first = records_[next_];
  record = first;
  if (holds_blocks_) {
    record.text = take_line(first.text);
    first.offset += first.text.data() - record.text.data();
  }
  if (!holds_blocks_ || first.text.empty()) ++next_;
  return true;
}

bool Batch::next_block(LineBlock& block) {
  assert(holds_blocks_);
  if (next_ == records_.size()) return false;
  block = {records_[next_].text, records_[next_].offset};
  ++next_;
  return true;
}

Batches::Turn Batches::turn() {
  Turn lock(mutex_);
  if (has_ended_) lock.unlock();
  return lock;
}

// Reads one record or, from a reader of blocks, whole lines until there are at least `bytes`.
bool Batches::next_piece(Record& piece, std::size_t bytes) {
  if (!format_.reads_blocks_of(*slice_.chunk.file)) return reader_->next(piece);
  if (unread_.text.empty() && !reader_->next_block(unread_)) return false;
  std::string_view rest = unread_.text.substr(std::min(bytes, unread_.text.size()) - 1);
  take_line(rest);
  piece = {unread_.offset, unread_.text.substr(0, unread_.text.size() - rest.size()), {}};
  unread_ = {rest, unread_.offset + piece.text.size()};
  return true;
}

void Batches::read(Batch& batch, Turn& turn) {
  assert(turn.owns_lock() && !has_ended_);
  has_ended_ = true;  // for the other threads, if this one fails
  if (!reader_) {
    context_.bytes_read = 0;
    context_.skipped = {};
    batches_ = 0;
    reader_ = format_.open(slice_.chunk, context_);
  }
  batch.memory_.resize(batch_bytes_ + batch_bytes_ / 4);
  batch.records_.clear();
  batch.used_ = batch.next_ = 0;
  batch.holds_blocks_ = format_.reads_blocks_of(*slice_.chunk.file);
  batch.table_ = context_.table;
  batch.number_ = batches_++;

  bool is_copy = true;
  bool has_more = true;
  Record piece;
  for (std::size_t size = 0;
       size < batch_bytes_ && (has_more = next_piece(piece, batch_bytes_ - size));) {
    is_copy = batch.add(piece);
    size += piece.whole().size() + (batch.holds_blocks_ ? 0 : sizeof piece);
    assert(is_copy || size >= batch_bytes_);
  }
  batch.bytes_read_ = context_.bytes_read.exchange(0);
  batch.skipped_ = std::exchange(context_.skipped, {});
  batch.is_last_ = has_ended_ = !has_more;
  if (has_ended_) reader_.reset();
  if (has_ended_ && current_ + 1 < slices_.size() && slices_[current_ + 1].continues_batches) {
    slice_ = slices_[++current_];
    has_ended_ = false;
  }
  if (is_copy) turn.unlock();
}

void OpenBatches::add(std::shared_ptr<Batches> batches) {
  const std::lock_guard lock(mutex_);
  open_.push_back(std::move(batches));
  --expected_;
  added_.notify_all();
}

void OpenBatches::remove(const std::shared_ptr<Batches>& batches) {
  const std::lock_guard lock(mutex_);
  std::erase(open_, batches);
}

std::shared_ptr<Batches> OpenBatches::next(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  added_.wait(lock, stop, [&] { return expected_ == 0; });
  return open_.empty() || stop.stop_requested() ? nullptr : open_[given_++ % open_.size()];
}

}  // namespace splitmr
