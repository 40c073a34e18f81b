// A window that slides over a chunk's bytes, decompressed and decoded. Readers are built on it.
#pragma once

#include <splitmr/file.h>
#include <splitmr/pages.h>
#include <splitmr/plan.h>
#include <splitmr/source.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <string_view>

namespace splitmr {

class ArchiveCursor;
class Table;

// The largest record that a job with this much memory may read.
constexpr std::size_t largest_record(std::uint64_t memory) {
  return std::clamp<std::uint64_t>(memory / 8, 128 << 10, 1 << 30);
}

// What readers have passed over, changed, or given more than once.
struct Skipped {
  std::uint64_t overlong_lines = 0;  // for line.maxlength
  std::uint64_t blank_rows = 0;
  std::uint64_t title_lines = 0;  // above a header
  std::uint64_t header_copies = 0;
  std::uint64_t bad_rows = 0;
  std::uint64_t padded_rows = 0;
  std::uint64_t headers = 0;  // given as records, though they are none
};

// What one thread keeps from chunk to chunk, so that a small chunk costs one system call. It
// serves one reader at a time.
struct ReadContext {
  std::size_t buffer_size = 128 << 10;
  std::size_t max_record = 1 << 30;
  // Called before the buffer holds more than large_record. It may wait for memory.
  std::size_t large_record = 1 << 30;
  std::function<void()> wait_for_memory;

  Skipped skipped;
  std::atomic<std::uint64_t> bytes_read = 0;  // from files as they are stored, for progress

  Pages buffer;
  File file;
  const InputFile* open_file = nullptr;
  std::shared_ptr<ArchiveCursor> archive;
  std::shared_ptr<const Table> table;  // that the latest reader's records point to
};

class ChunkBuffer {
 public:
  struct Options {
    std::size_t look_back = 0;  // bytes wanted before begin()
    bool is_text = true;        // if not, a byte order mark or a file signature is data
  };

  ChunkBuffer(const Chunk& chunk, ReadContext& context, Options options);
  ChunkBuffer(const Chunk& chunk, ReadContext& context) : ChunkBuffer(chunk, context, Options{}) {}

  // The bytes that are read and not yet consumed, and the offset of the first.
  std::string_view bytes() const { return {next_, filled_}; }
  std::uint64_t offset() const { return offset_; }

  void consume(std::size_t count) {
    next_ += count;
    offset_ += count;
  }

  // Adds to bytes(), and may move them. Returns false at the end of the file. Throws if bytes()
  // outgrows the largest record allowed, or if the file has changed since it was listed.
  bool fill();
  // Fills until there are `count` bytes, or the file ends.
  bool fill_to(std::size_t count);
  // The first `count` bytes from here, or all that are left. They need not be one record, so the
  // limit on a record does not apply.
  std::string_view peek(std::size_t count);
  // Consumes UTF-8's byte order mark if that comes next, and returns how many bytes it took.
  std::size_t skip_byte_order_mark();

  // The chunk's range, in offsets. A compressed chunk's end() is `unlimited` until it is reached.
  std::uint64_t begin() const { return begin_; }
  std::uint64_t end() const { return end_; }
  // A record that starts here or later was appended after the job was planned.
  std::uint64_t planned_end() const { return planned_end_; }

  const InputFile& file() const { return *file_; }

 private:
  void compact();

  const InputFile* file_;
  ReadContext* context_;
  std::unique_ptr<Source> source_;
  bool is_peeking_ = false;
  char* next_ = nullptr;
  char* filled_ = nullptr;
  std::uint64_t offset_ = 0;
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = unlimited;
  std::uint64_t end_base_ = 0;  // what Source::owned() counts from
  std::uint64_t planned_end_ = unlimited;
};

}  // namespace splitmr
