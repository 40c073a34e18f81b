// Read: how a map task gets its records from the input format's readers.
#pragma once

#include "engine/map/slices.h"

namespace splitmr {

// Where a map task's records come from.
class Records : public RecordReader {
 public:
  // How many bytes of its files it has taken, as they are stored.
  virtual std::uint64_t bytes_read() const = 0;
  virtual Skipped skipped() const = 0;
};

// The records of a slice that one thread reads.
class SliceRecords final : public Records {
 public:
  // Keeps task.chunk pointing at the chunk of task.split that is being read.
  SliceRecords(const InputFormat& format, Task& task, const Slice& slice, ReadContext& context);

  bool next(Record& record) override;
  bool next_block(LineBlock& block) override;
  std::uint64_t bytes_read() const override;
  Skipped skipped() const override { return context_.skipped; }

 private:
  bool open_next_chunk();

  const InputFormat& format_;
  Task& task_;
  const Slice& slice_;
  ReadContext& context_;
  std::unique_ptr<RecordReader> reader_;
  std::size_t chunks_opened_ = 0;
  bool has_ended_ = false;
};

// Counts records on their way to the map function, applies --where and --field, shows the records
// to observers, and reports progress.
class CountedInput final : public MapInput {
 public:
  // `chunks` are all that it will read.
  CountedInput(Task& task, Records& records, std::span<const Chunk> chunks);

  bool next(Record& record) override;
  bool has_blocks() const override;
  bool next_block(LineBlock& block) override;

  // Adds to the task's counters.
  void finish();

 private:
  bool reads_blocks() const;
  bool read(Record& record);
  bool read_selected(Record& record);
  void count(std::uint64_t records, std::size_t bytes);
  void report_progress();

  Task& task_;
  Records& records_;
  std::span<const Chunk> chunks_;
  std::unique_ptr<Selector> selector_;  // null unless it could change any of those chunks
  bool selects_from_blocks_ = false;
  LineBlock unread_;
  std::uint64_t count_ = 0;
  std::size_t bytes_since_check_ = 0;
  std::uint64_t reported_ = 0;
};

// How many bytes of its files a slice covers.
std::uint64_t length_of(const Slice& slice, const Split& split);

}  // namespace splitmr
