// Which maps of a plan hold which of Parquet's row groups. A chunk holds those whose midpoints lie
// in it. Like the plan itself this is arithmetic: it lists neither splits nor assumed row groups.
#pragma once

#include <splitmr/detail/row_groups.h>
#include <splitmr/plan.h>

#include <unordered_map>

namespace splitmr {

// One file's row groups, in the order of their midpoints. It is a view, like a span.
class RowGroups {
 public:
  // What one chunk holds.
  struct Held {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };
  // So many chunks, each of which holds this much.
  struct Share {
    std::uint64_t chunks = 0;
    std::uint64_t groups = 0;
    std::uint64_t bytes = 0;
  };

  explicit RowGroups(std::span<const RowGroup> listed) : listed_(listed), count_(listed.size()) {}
  // Each has `size` bytes, and the last has what is left.
  RowGroups(std::uint64_t file_size, std::uint64_t size)
      : file_size_(file_size), size_(size), count_((file_size + size - 1) / size) {}

  bool are_assumed() const { return size_ > 0; }
  std::uint64_t count() const { return count_; }
  RowGroup operator[](std::uint64_t index) const;
  // The length of the longest.
  std::uint64_t largest() const;
  // How many have their midpoints before `offset`.
  std::uint64_t before(std::uint64_t offset) const;
  Held held_by(const Chunk& chunk) const;
  // For `count` chunks of one length, back to back, the first being `chunk`. In no order.
  std::vector<Share> shares(Chunk chunk, std::uint64_t count) const;

 private:
  std::span<const RowGroup> listed_;
  std::uint64_t file_size_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t count_ = 0;
};

// The row groups of all of a plan's Parquet files. It holds for any plan of the same files.
class ParquetLayout {
 public:
  // A file whose footer has not been read has row groups of this size. With 0 they are unknown.
  explicit ParquetLayout(std::uint64_t assumed_size = 0) : assumed_size_(assumed_size) {}

  void assume(std::uint64_t size) { assumed_size_ = size; }

  // Leaves out each footer that cannot be read, and returns why the first of those could not.
  std::string read_footers(const Plan& plan);

  // Nothing unless the file is Parquet, and its row groups are known.
  std::optional<RowGroups> of(const InputFile& file) const;
  // The bytes of the chunk's row groups if those are known, and otherwise the chunk's length.
  std::uint64_t bytes_read_by(const Chunk& chunk) const;
  // Whether a map with these chunks is known to hold no row group. A map of text never is.
  bool is_empty(std::span<const Chunk> chunks) const;
  std::uint64_t empty_maps(const Plan& plan) const;

  // Each of these gives sentences for the user, or "" if there is nothing to say.
  // How many maps are empty, and why.
  std::string describe_empty_maps(const Plan& plan) const;
  // Which files have row groups that are unknown, and what to do.
  std::string describe_unknown(const Plan& plan) const;

 private:
  std::uint64_t assumed_size_;
  std::unordered_map<std::string, std::vector<RowGroup>> footers_;  // by path
};

bool has_parquet(const Plan& plan);

}  // namespace splitmr
