// The shuffle of a job that fits in memory: nothing is merged.
//
// A sample of the records divides the keys into some thousands of ranges. One pass then takes the
// buffers in regions of a few megabytes, and groups each region's records by range, in place. A
// range then consists of one section of every region. It is small enough to be sorted in the
// processor's cache, which is done just before it is reduced.
#pragma once

#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/range_finder.h"

namespace splitmr {

class UnsortedRanges {
 public:
  // One thread's memory for the range that it is reducing.
  class Sorted final : public SortedRecords {
   public:
    explicit Sorted(std::size_t partition_bytes) : unpacker_(partition_bytes) {}
    Shuffled* next() override;

    std::size_t largest_record() const { return largest_record_; }

   private:
    friend class UnsortedRanges;

    Pages memory_;
    std::span<const SortEntry> entries_;
    std::size_t largest_record_ = 0;
    StoredRecord stored_;
    Unpacker unpacker_;
  };

  // For a shuffle whose is_unsorted() holds. Its buffers are of no other use afterwards.
  UnsortedRanges(const Shuffle& shuffle, const RangeOptions& options);

  std::uint64_t size() const { return partitions_.size(); }
  // Gathers and sorts one range. The KeyRange that describes it has no segments.
  KeyRange sort(std::uint64_t index, Sorted& sorted) const;

 private:
  struct Region {
    struct Start {
      std::uint32_t offset;
      std::uint32_t records_before;
    };
    std::span<char> bytes;
    std::size_t records = 0;
    std::vector<Start> starts;  // of each range's section, and then the end

    std::string_view section(std::size_t range) const {
      return {bytes.data() + starts[range].offset, bytes.data() + starts[range + 1].offset};
    }
  };
  struct Scratch;

  std::vector<std::string> choose_cuts(std::span<const RecordSpan> spans, const Shuffle& shuffle,
                                       const RangeOptions& options);
  void rearrange(Region& region, const RangeFinder& finder, Scratch& scratch) const;

  std::vector<std::uint32_t> partitions_;  // of each range
  std::vector<Region> regions_;
  bool has_places_ = false;
};

}  // namespace splitmr
