// Entries are dealt into buckets by the first byte in which their prefixes differ, and each bucket
// likewise. Where a bucket's prefixes are all equal, the next 7 bytes of its keys are loaded. So a
// key is visited once for each 7 bytes that it shares with another, and not once per comparison.
#include "shuffle/radix_sort.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "shuffle/stored_record.h"

namespace splitmr {
namespace {

constexpr std::size_t few = 32;

class RadixSort {
 public:
  RadixSort(SortEntry* entries, SortEntry* scratch, const char* keys)
      : entries_(entries), scratch_(scratch), keys_(keys) {}

  // A stack of its own, since keys can share megabytes.
  void sort(std::uint32_t count) {
    pending_.push_back({0, count, 0, false});
    while (!pending_.empty()) {
      const Bucket bucket = pending_.back();
      pending_.pop_back();
      sort(bucket);
    }
  }

 private:
  struct Bucket {
    std::uint32_t start;
    std::uint32_t count;
    std::uint32_t depth;  // how many bytes its keys share before their prefixes
    bool is_in_scratch;
  };

  SortEntry* place_of(const Bucket& bucket) const {
    return (bucket.is_in_scratch ? scratch_ : entries_) + bucket.start;
  }

  std::string_view key_of(const SortEntry& entry) const {
    return {keys_ + entry.key_offset, entry.key_length};
  }

  void sort(Bucket bucket) {
    if (bucket.count <= few) return sort_few(bucket);
    const std::span<SortEntry> from(place_of(bucket), bucket.count);
    std::uint64_t differing = 0;
    for (const SortEntry& entry : from) differing |= entry.prefix ^ from.front().prefix;
    if (differing != 0)
      return deal(bucket, std::max(0, static_cast<int>(std::bit_width(differing)) - 8));
    if (!prefix_is_whole_key(from.front().prefix)) return go_deeper(bucket);
    if (bucket.is_in_scratch) std::ranges::copy(from, entries_ + bucket.start);
  }

  void deal(const Bucket& bucket, int shift) {
    const std::span<const SortEntry> from(place_of(bucket), bucket.count);
    SortEntry* const to = bucket.is_in_scratch ? entries_ : scratch_;
    std::array<std::uint32_t, 256> next{};
    std::array<std::uint64_t, 4> is_used{};
    for (const SortEntry& entry : from) ++next[entry.prefix >> shift & 0xFF];
    std::uint32_t start = bucket.start;
    for (std::size_t digit = 0; digit < next.size(); ++digit) {
      is_used[digit / 64] |= std::uint64_t{next[digit] != 0} << digit % 64;
      start += std::exchange(next[digit], start);
    }
    for (const SortEntry& entry : from) to[next[entry.prefix >> shift & 0xFF]++] = entry;

    start = bucket.start;
    for (std::size_t word = 0; word < is_used.size(); ++word) {
      for (std::uint64_t bits = is_used[word]; bits != 0; bits &= bits - 1) {
        const std::uint32_t end = next[64 * word + std::countr_zero(bits)];
        const Bucket part{start, end - start, bucket.depth, !bucket.is_in_scratch};
        if (part.count == 1) {
          entries_[start] = to[start];
        } else if (part.count <= few) {
          sort_few(part);
        } else {
          pending_.push_back(part);
        }
        start = end;
      }
    }
  }

  // Counting the entries that precede each takes more comparisons than an insertion sort, but no
  // branch that can be mispredicted.
  void sort_few(const Bucket& bucket) {
    std::array<SortEntry, few> from;
    std::copy_n(place_of(bucket), bucket.count, from.begin());
    SortEntry* const to = entries_ + bucket.start;
    for (std::uint32_t i = 0; i < bucket.count; ++i) {
      const std::uint64_t prefix = from[i].prefix;
      std::uint32_t rank = 0;
      for (std::uint32_t j = 0; j < bucket.count; ++j) rank += from[j].prefix < prefix + (j < i);
      to[rank] = from[i];
    }
    for (std::uint32_t first = 0, last = 1; last <= bucket.count; ++last) {
      if (last < bucket.count && to[last].prefix == to[first].prefix) continue;
      if (last - first > 1 && !prefix_is_whole_key(to[first].prefix)) {
        go_deeper({bucket.start + first, last - first, bucket.depth, false});
      }
      first = last;
    }
  }

  void go_deeper(Bucket bucket) {
    const std::span<SortEntry> entries(place_of(bucket), bucket.count);
    bucket.depth += 7;
    if (!load_prefixes(entries, bucket.depth)) {
      // Keys that share another 7 bytes are likely to share many: skip those in one pass.
      std::string_view shared = key_of(entries.front());
      for (const SortEntry& entry : entries.subspan(1)) {
        shared = shared.substr(0, common_length(shared, key_of(entry), bucket.depth));
      }
      bucket.depth = shared.size();
      load_prefixes(entries, bucket.depth);
    }
    pending_.push_back(bucket);
  }

  // Returns whether the new prefixes settle anything.
  bool load_prefixes(std::span<SortEntry> entries, std::uint32_t depth) const {
    std::uint64_t differing = 0;
    for (SortEntry& entry : entries) {
      entry.prefix = key_prefix(keys_ + entry.key_offset + depth, entry.key_length - depth);
      differing |= entry.prefix ^ entries.front().prefix;
    }
    return differing != 0 || prefix_is_whole_key(entries.front().prefix);
  }

  SortEntry* entries_;
  SortEntry* scratch_;
  const char* keys_;
  std::vector<Bucket> pending_;
};

}  // namespace

void radix_sort(std::span<SortEntry> entries, SortEntry* scratch, const char* keys) {
  RadixSort(entries.data(), scratch, keys).sort(entries.size());
}

}  // namespace splitmr
