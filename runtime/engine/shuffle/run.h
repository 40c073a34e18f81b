// A run: records sorted by key, in one format whether it is in memory or on disk.
#pragma once

#include <splitmr/file.h>
#include <splitmr/pages.h>

#include <cassert>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/shuffle/stored_record.h"

namespace splitmr {

// One record in every few kilobytes: where to start looking for a key, and a sample of the keys.
struct IndexEntry {
  std::uint64_t offset = 0;
  std::uint64_t rank = 0;  // how many records precede it
  std::string key;         // perhaps cut short, which can only make it smaller

  // Long enough to tell URLs and paths apart, so that their reduce can be cut into ranges.
  static constexpr std::size_t longest_key = 2048;
  std::size_t memory() const { return sizeof *this + key.size() + 16; }
};

// Holds all the runs that one thread writes, so that descriptors do not grow with runs.
struct SpillFile {
  File file;
  std::uint64_t size = 0;
};

struct Run {
  Pages memory;
  const File* file = nullptr;  // if it is on disk
  std::uint64_t file_offset = 0;

  std::uint64_t size = 0;
  std::uint64_t records = 0;
  std::uint64_t values = 0;  // more than the records, if those are packs
  std::size_t largest_record = 0;
  std::vector<IndexEntry> index;
};

struct RunSegment {
  const Run* run = nullptr;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// Fills `into` from a run that is on disk.
void read_spilled(const Run& run, std::uint64_t offset, std::span<char> into);

// Each run, whole.
std::vector<RunSegment> segments_of(std::span<const Run> runs);

class RunWriter {
 public:
  // A run of exactly `size` bytes in memory.
  RunWriter(std::uint64_t size, std::size_t index_stride);
  RunWriter(SpillFile& spill, std::size_t index_stride);

  void add(const StoredRecord& record) {
    if (run_.size >= next_indexed_) [[unlikely]]
      index(record.key);
    add_bytes(record.bytes);
    run_.largest_record = std::max(run_.largest_record, record.bytes.size());
    ++run_.records;
  }

  // Some bytes of a run that was written elsewhere. They need not be whole records.
  [[gnu::always_inline]] void add_bytes(std::string_view bytes) {
    if (bytes.size() > free_) [[unlikely]] {
      assert(spill_ != nullptr);
      add_after_flush(bytes);
    } else {
      std::memcpy(next_, bytes.data(), bytes.size());
      next_ += bytes.size();
      free_ -= bytes.size();
    }
    run_.size += bytes.size();
  }

  Run finish();

 private:
  void index(std::string_view key);
  void add_after_flush(std::string_view bytes);

  Run run_;
  SpillFile* spill_ = nullptr;
  char* next_;
  std::size_t free_;
  std::size_t index_stride_;
  std::uint64_t next_indexed_ = 0;
};

// Reads a segment. The record lasts until the next call of advance().
class RunCursor {
 public:
  // `buffer` is used if the run is on disk, and must hold buffer_needed().
  RunCursor(const RunSegment& segment, std::span<char> buffer);

  static std::size_t buffer_needed(const Run& run) {
    return run.file == nullptr ? 0 : run.largest_record + 2 * stored_padding;
  }

  // Returns false at the end.
  [[gnu::always_inline]] bool advance() {
    if (next_ == filled_ || (unread_ > 0 && !holds_next_record())) [[unlikely]] {
      if (!refill()) return false;
    }
    record_ = read_stored(next_);
    next_ += record_.bytes.size();
    __builtin_prefetch(next_ + 256);
    return true;
  }

  const StoredRecord& record() const { return record_; }
  // Of the record in its run; after the last, the segment's end.
  std::uint64_t offset() const { return end_ - unread_ - (filled_ - next_) - record_.bytes.size(); }

 private:
  bool holds_next_record() const {
    return static_cast<std::size_t>(filled_ - next_) >= run_->largest_record ||
           is_whole_record({next_, filled_});
  }
  bool refill();

  StoredRecord record_;
  const char* next_;
  const char* filled_;
  std::uint64_t unread_ = 0;
  const Run* run_;
  std::uint64_t end_;
  std::span<char> buffer_;
};

// A position between two records of a run.
struct RunPosition {
  std::uint64_t offset = 0;
  std::uint64_t rank = 0;
};

// What lower_bound() reads of `run` to find `key`: the records between two index entries.
RunSegment segment_searched(const Run& run, std::string_view key);
// The position before the first record whose key is not less than `key`, which is no longer than an
// index entry's. `scratch` is for reading.
RunPosition lower_bound(const Run& run, std::string_view key, Pages& scratch);

// No record in the segment is larger than this.
std::size_t largest_record_in(const RunSegment& segment);

// Frees the part of a run that no search for `key` or a greater one will read.
void discard_before(const Run& run, std::string_view key);

}  // namespace splitmr
