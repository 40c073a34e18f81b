// Split: which bytes of which files go to each map task.
#pragma once

#include <splitmr/listing.h>

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace splitmr {

// A byte range of one file.
struct Chunk {
  const InputFile* file = nullptr;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  // Whether the file's first record is this chunk's. Under nline, two chunks can start at 0.
  bool is_first = start == 0;

  std::uint64_t end() const { return start + length; }
};

// What one map task reads. Only the combine format and Spark make splits of several chunks.
struct Split {
  std::vector<Chunk> chunks;

  std::uint64_t length() const;
};

enum class Planner { mapreduce, mapred, spark };

// Spark SQL's settings, which only Planner::spark reads.
struct SparkOptions {
  std::int64_t max_bytes = 128 << 20;
  std::int64_t open_cost = 4 << 20;
  std::int64_t min_partitions = 1;
  std::int64_t max_partitions = 0;  // 0: no limit
};

// Hadoop takes any 64-bit number for a size, so these are signed.
struct SplitOptions {
  static constexpr std::int64_t no_max = std::numeric_limits<std::int64_t>::max();

  std::int64_t min = 0;
  std::int64_t max = no_max;
  std::int64_t block = 128 << 20;
  Planner planner = Planner::mapreduce;
  std::int64_t goal_maps = 2;  // mapreduce.job.maps, which only Planner::mapred reads
  bool no_split = false;
  SparkOptions spark;
};

// max(1, min, min(max, block)). Planner::mapred puts total_bytes / goal_maps in place of max.
// Planner::spark has min(max_bytes, max(open_cost, total_bytes / min_partitions)).
std::uint64_t split_size(const SplitOptions& options, std::uint64_t total_bytes);

// How many splits a file that can be split makes: its last may be up to 1.1 times `size`.
std::uint64_t count_splits(std::uint64_t file_size, std::uint64_t size);

// A plan is arithmetic: it stores each series of equal splits once, so its memory grows with files
// and not with splits. It owns the files that its chunks point to.
class Plan {
 public:
  // `count` splits. The first is `chunks`; if there are more, that is a single chunk, and each
  // starts where the last one ends.
  struct Series {
    std::uint64_t first_split = 0;
    std::uint64_t count = 0;
    std::size_t first_chunk = 0;
    std::size_t chunk_count = 0;
    std::uint64_t split_length = 0;
  };

  Plan(Listing listing, const SplitOptions& options);
  Plan(Plan&&) = default;
  Plan& operator=(Plan&&) = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  // Drops the splits, so that the same files can be planned with other options.
  void reset(const SplitOptions& options);
  // Appends `count` splits of the length of `chunk`, back to back, the first being `chunk`.
  void add(const Chunk& chunk, std::uint64_t count = 1);
  // Appends one split of several chunks.
  void add(std::span<const Chunk> chunks);

  std::uint64_t maps() const { return maps_; }
  Split split(std::uint64_t index) const;
  const std::vector<Series>& series() const { return series_; }
  std::span<const Chunk> chunks(const Series& series) const;

  const std::vector<InputFile>& files() const { return listing_.files; }
  const std::vector<SkippedFile>& skipped() const { return listing_.skipped; }
  const SplitOptions& options() const { return options_; }
  std::uint64_t total_bytes() const { return total_bytes_; }
  // The same, but that Spark adds its cost of opening each file that is not empty.
  std::uint64_t weight() const;
  // The result of the planner's formula. The nline and combine formats do not use it.
  std::uint64_t split_size() const { return splitmr::split_size(options_, weight()); }
  // The same with the file's own block size, if it has one.
  std::uint64_t split_size(const InputFile& file) const;

 private:
  Listing listing_;
  SplitOptions options_;
  std::uint64_t total_bytes_ = 0;
  std::uint64_t files_with_bytes_ = 0;
  std::uint64_t maps_ = 0;
  std::vector<Series> series_;
  std::vector<Chunk> chunks_;
};

// A Hadoop quirk: maps are numbered longest split first.
class MapNumbers {
 public:
  explicit MapNumbers(const Plan& plan);

  std::uint64_t of_split(std::uint64_t split) const;

 private:
  const Plan& plan_;
  std::vector<std::uint64_t> of_series_;
};

// The most maps that a job may have. A plan may have more.
inline constexpr std::uint64_t max_maps = 10'000'000;

}  // namespace splitmr
