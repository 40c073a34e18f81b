// An input format says how files are cut into splits, and how a split's bytes become records.
#pragma once

#include <splitmr/chunk_buffer.h>
#include <splitmr/plan.h>
#include <splitmr/record_reader.h>

#include <memory>
#include <string>

namespace splitmr {

// What decides where a format's splits end.
enum class Cutting {
  by_size,     // FileInputFormat's formula
  by_packing,  // chunks of many files, up to the maximum size
  by_lines,
};

// How several threads may read one chunk.
struct Slicing {
  std::uint64_t count = 1;  // of equal byte ranges, each of which open() can read alone
  bool is_batched =
      false;  // a range may be long, so other threads should map copies of its records
};

// To add a format, override name() and open(). Threads share one InputFormat.
class InputFormat {
 public:
  virtual ~InputFormat() = default;

  virtual std::string_view name() const = 0;

  // A reader of the records that `chunk` owns. `chunk` and `context` outlive it.
  virtual std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const = 0;

  // Whether open() can find its records in any byte range of `file`.
  virtual bool can_split(const InputFile& file) const { return file.is_seekable(); }

  // For a job whose maps keep no state. A slice should have about `bytes`.
  virtual Slicing slicing(const Chunk& chunk, std::uint64_t bytes, bool needs_offsets) const;

  // Adds the splits of plan.files(). The default is FileInputFormat's rule.
  virtual void add_splits(Plan& plan) const;
  virtual Cutting cutting() const { return Cutting::by_size; }

  // Whether a file's first bytes may choose its codec and its encoding, or get it refused.
  virtual bool is_text() const { return true; }

  // Whether records have keys of their own, and not only offsets.
  virtual bool has_keys() const { return false; }

  // Whether its readers have next_block().
  virtual bool reads_blocks() const { return false; }
  virtual bool reads_blocks_of(const InputFile& /*file*/) const { return reads_blocks(); }

  // Whether Hadoop's readers could stand in for its own, as they do under --stream.
  virtual bool hadoop_can_read(const InputFile& /*file*/) const { return true; }

  // Whether a reader depends on all the bytes before its chunk. One process then reads every split
  // of the file, even on a cluster.
  virtual bool scans_from_start(const InputFile& /*file*/) const { return false; }

  // Whether a copy of Record::whole() is all of a record, so that other threads can map it.
  virtual bool can_batch() const { return false; }

  // The delimiter that it obeys, if any.
  virtual std::string_view delimiter() const { return {}; }

  // A Hadoop quirk: a Streaming mapper reads each record's key or offset under any format but text.
  virtual bool streams_keys() const { return true; }
};

struct LineOptions {
  std::string delimiter;                 // empty: LF, CR or CRLF
  std::uint64_t max_length = unlimited;  // lines this long, with their ending, are skipped
  // With no delimiter: fail on a file that has both an LF and a lone CR, rather than cut a line.
  bool refuses_stray_cr = false;
};

// Hadoop's five formats. docs/reference/input.md has their rules.
std::shared_ptr<const InputFormat> text_format(const LineOptions& lines = {});
std::shared_ptr<const InputFormat> combine_format(const LineOptions& lines = {});
std::shared_ptr<const InputFormat> keyvalue_format(const LineOptions& lines, std::string separator);
std::shared_ptr<const InputFormat> nline_format(const LineOptions& lines, std::uint64_t per_map);
std::shared_ptr<const InputFormat> fixed_format(std::uint64_t record_length);

// One record for each file.
std::shared_ptr<const InputFormat> wholefile_format();
// A record starts at each line that matches.
std::shared_ptr<const InputFormat> record_start_format(std::string_view regex);

// Cuts listed files into splits.
Plan make_plan(Listing listing, const InputFormat& format, const SplitOptions& options);

}  // namespace splitmr
