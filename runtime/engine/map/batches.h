// A pipe, a compressed file or decoded text can be read only from its start, but need not be mapped
// by the thread that reads it. Threads take turns: each reads the next batch of records into memory
// of its own, and maps that while another reads on. Where a batch ends depends on the text alone.
//
// The members of a compressed archive are read in the same way, one after another, so that the
// archive is decompressed once. No batch holds records of two members.
#pragma once

#include <condition_variable>
#include <mutex>

#include "engine/map/map_input.h"

namespace splitmr {

// One thread's copy of some records.
class Batch final : public Records {
 public:
  bool next(Record& record) override;
  bool next_block(LineBlock& block) override;
  std::uint64_t bytes_read() const override { return bytes_read_; }
  Skipped skipped() const override { return skipped_; }

  std::uint64_t number() const { return number_; }
  bool is_last() const { return is_last_; }

 private:
  friend class Batches;

  // Returns false, and keeps only a view of it, if it is too large to copy.
  bool add(Record record);

  Pages memory_;
  std::size_t used_ = 0;
  std::vector<Record> records_;         // or blocks of lines
  std::shared_ptr<const Table> table_;  // which they may point to
  bool holds_blocks_ = false;
  std::size_t next_ = 0;
  std::uint64_t number_ = 0;
  bool is_last_ = false;
  std::uint64_t bytes_read_ = 0;
  Skipped skipped_;
};

class Batches {
 public:
  // Reads slices[first], and any that continue it. `context` must not be used for anything else
  // until the last batch has been read.
  Batches(const InputFormat& format, const Slices& slices, std::uint64_t first,
          ReadContext& context, std::size_t batch_bytes)
      : index(first),
        format_(format),
        slices_(slices),
        context_(context),
        batch_bytes_(batch_bytes),
        current_(first),
        slice_(slices[first]) {}

  const std::uint64_t index;  // of the first slice

  using Turn = std::unique_lock<std::mutex>;
  // Waits for the right to read. It owns no lock if there is nothing left.
  Turn turn();
  // The slice that the next batch comes from. Call it only while holding a Turn.
  const Slice& slice() const { return slice_; }
  // Ends the turn, unless a record was too large to copy and so is still in the reader's buffer.
  void read(Batch& batch, Turn& turn);

 private:
  bool next_piece(Record& piece, std::size_t bytes);

  const InputFormat& format_;
  const Slices& slices_;
  ReadContext& context_;
  std::size_t batch_bytes_;

  std::mutex mutex_;
  std::uint64_t current_;  // the index of slice_
  Slice slice_;
  std::unique_ptr<RecordReader> reader_;
  LineBlock unread_;
  std::uint64_t batches_ = 0;
  bool has_ended_ = false;
};

// The Batches that are being read, where an idle thread can find them.
class OpenBatches {
 public:
  explicit OpenBatches(std::uint64_t expected) : expected_(expected) {}

  void add(std::shared_ptr<Batches> batches);
  void remove(const std::shared_ptr<Batches>& batches);
  // Waits until all the expected ones have been added, and gives each in rotation. Null means that
  // none is left.
  std::shared_ptr<Batches> next(const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::vector<std::shared_ptr<Batches>> open_;
  std::uint64_t expected_;
  std::size_t given_ = 0;
};

}  // namespace splitmr
