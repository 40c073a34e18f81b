#include "engine/commit/part_queue.h"

#include <splitmr/error.h>

#include <cassert>
#include <utility>

namespace splitmr {

PartQueue::PartQueue(Options options, Open open, std::stop_token stop)
    : options_(std::move(options)), open_(std::move(open)), stop_(std::move(stop)) {}

std::string PartQueue::take_buffer(std::size_t size) {
  std::string buffer;
  if (const Lock lock(mutex_); !spare_buffers_.empty()) {
    buffer = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    spare_memory_ -= buffer.capacity();
  }
  buffer.resize(size);
  return buffer;
}

void PartQueue::recycle(Text text) {
  memory_ -= text.buffer.size();
  if (memory_ + spare_memory_ + text.buffer.capacity() <= options_.memory) {
    spare_memory_ += text.buffer.capacity();
    spare_buffers_.push_back(std::move(text.buffer));
  }
  changed_.notify_all();
}

void PartQueue::wait(Lock& lock) {
  bool has_waited = false;
  changed_.wait(lock, stop_, [&] { return std::exchange(has_waited, true); });
  if (stop_.stop_requested()) throw Cancelled();
}

void PartQueue::add(const Piece& piece, Text text, bool ends_piece) {
  Lock lock(mutex_);
  std::shared_ptr<Part>& known = parts_[piece.part];
  if (!known) known = std::make_shared<Part>(Part{piece.part});
  const std::shared_ptr<Part> part = known;
  if (piece.starts_part && !part->next_place) {
    part->next_place = piece.place;
    const std::string header = options_.header ? options_.header() : "";
    memory_ += header.size();
    if (!header.empty()) pass_on(part, {header, header.size()});
  }
  assert(!part->has_ended && piece.place >= part->next_place.value_or(0));
  Waiting& waiting = part->waiting[piece.place];
  waiting.piece = piece;
  waiting.has_ended = ends_piece;
  memory_ += text.buffer.size();
  waiting.texts.push_back(std::move(text));
  advance(part);
  write(*part, lock);

  // A thread waits only for work that other threads are doing. So the thread with a part's earliest
  // unfinished piece never waits, and there is no deadlock.
  for (;;) {
    const bool is_full = memory_ > options_.memory;
    const bool is_behind = part->written < part->numbered ||
                           (part->waiting.contains(piece.place) && part->next_place != piece.place);
    if (!uncompressed_.empty() && (is_full || idle_helpers_ < uncompressed_.size())) {
      compress_one(lock);
    } else if (is_full && is_behind) {
      wait(lock);
    } else {
      return;
    }
  }
}

// Passes on the text that is next in the part's order.
void PartQueue::advance(const std::shared_ptr<Part>& part) {
  while (part->next_place && part->waiting.contains(*part->next_place)) {
    Waiting& first = part->waiting.at(*part->next_place);
    for (; !first.texts.empty(); first.texts.pop_front())
      pass_on(part, std::move(first.texts.front()));
    if (!first.has_ended) break;
    const Piece piece = first.piece;
    part->waiting.erase(piece.place);
    part->next_place = piece.next_place;
    changed_.notify_all();
    if (!piece.ends_part) continue;
    assert(part->waiting.empty());
    if (options_.codec != Codec::none && (part->has_text || !options_.omits_empty_parts)) {
      end_member(part, true);
    }
    part->has_ended = true;
  }
}

void PartQueue::pass_on(const std::shared_ptr<Part>& part, Text text) {
  part->has_text |= text.length > 0;
  if (options_.codec == Codec::none && text.length > 0) {
    part->ready.emplace(part->numbered++, std::move(text));
    return;
  }
  for (std::string_view rest(text.buffer.data(), text.length); !rest.empty();) {
    if (part->member.text.size() == options_.member_bytes) end_member(part, false);
    std::string& member = part->member.text;
    member.reserve(options_.member_bytes);
    const std::string_view taken = rest.substr(0, options_.member_bytes - member.size());
    member.append(taken);
    rest.remove_prefix(taken.size());
  }
  recycle(std::move(text));
}

void PartQueue::end_member(const std::shared_ptr<Part>& part, bool is_last) {
  part->member.is_last = is_last;
  memory_ += part->member.text.size();
  Member next = member_after(options_.codec, part->member);
  uncompressed_.push_back({part, part->numbered++, std::exchange(part->member, std::move(next))});
  changed_.notify_all();
}

void PartQueue::compress_one(Lock& lock) {
  Uncompressed work = std::move(uncompressed_.front());
  uncompressed_.pop_front();
  lock.unlock();
  std::string bytes = compress(options_.codec, work.member);
  const std::size_t text_size = std::exchange(work.member, {}).text.size();
  const std::size_t length = bytes.size();
  lock.lock();
  memory_ += length - text_size;
  work.part->ready.emplace(work.number, Text{std::move(bytes), length});
  write(*work.part, lock);
  changed_.notify_all();
}

void PartQueue::write(Part& part, Lock& lock) {
  if (std::exchange(part.is_being_written, true)) return;
  const auto file = [&]() -> PartFile& {
    return part.file ? *part.file : part.file.emplace(open_(part.number));
  };
  for (; part.ready.contains(part.written); ++part.written) {
    Text text = std::move(part.ready.extract(part.written).mapped());
    lock.unlock();
    file().write({text.buffer.data(), text.length});
    lock.lock();
    recycle(std::move(text));
  }
  // The flag stays set on a part that is closed.
  if (!part.has_ended || part.written < part.numbered) {
    part.is_being_written = false;
    return;
  }
  lock.unlock();
  if (part.file || !options_.omits_empty_parts) file().close();
  lock.lock();
  parts_.erase(part.number);
  ++parts_ended_;
  changed_.notify_all();
}

bool PartQueue::take_back(const Piece& piece) {
  Lock lock(mutex_);
  const auto found = parts_.find(piece.part);
  if (found == parts_.end() || !found->second->waiting.contains(piece.place)) return false;
  const std::shared_ptr<Part> part = found->second;
  for (Text& text : part->waiting.at(piece.place).texts) recycle(std::move(text));
  part->waiting.erase(piece.place);
  if (part->next_place != piece.place) return false;
  if (piece.starts_part && piece.ends_part) {
    while (part->written < part->numbered || part->is_being_written) {
      uncompressed_.empty() ? wait(lock) : compress_one(lock);
    }
    parts_.erase(piece.part);
  }
  return true;
}

void PartQueue::help() {
  Lock lock(mutex_);
  while (options_.codec != Codec::none && parts_ended_ < options_.parts) {
    if (uncompressed_.empty()) {
      ++idle_helpers_;
      wait(lock);
      --idle_helpers_;
    } else {
      compress_one(lock);
    }
  }
}

}  // namespace splitmr
