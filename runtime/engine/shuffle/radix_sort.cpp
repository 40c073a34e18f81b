// Entries are dealt into buckets by the first byte in which their prefixes differ, and each bucket
// likewise. Where a bucket's prefixes are all equal, the next 7 bytes of its keys are loaded. So a
// key is visited once for each 7 bytes that it shares with another, and not once per comparison.
#include "engine/shuffle/radix_sort.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/shuffle/stored_record.h"

namespace splitmr {
namespace {

constexpr std::size_t few = 32;

// Loading for several entries before storing for any keeps the loads from waiting on stores whose
// addresses are not known yet (sort_lines in bench/micro.cpp).
template <class Visit>
void in_batches(std::span<const SortEntry> entries, const Visit& visit) {
  for (; entries.size() >= 8; entries = entries.subspan(8)) visit(entries.first<8>());
  for (; !entries.empty(); entries = entries.subspan(1)) visit(entries.first<1>());
}

template <std::size_t count>
std::array<std::size_t, count> digits_of(std::span<const SortEntry, count> batch, int shift) {
  std::array<std::size_t, count> digits;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) digits[i] = batch[i].prefix >> shift & 0xFF;
  return digits;
}

class RadixSort {
 public:
  RadixSort(SortEntry* entries, SortEntry* scratch) : entries_(entries), scratch_(scratch) {}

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
    bool needs_prefixes = false;
  };

  SortEntry* place_of(const Bucket& bucket) const {
    return (bucket.is_in_scratch ? scratch_ : entries_) + bucket.start;
  }

  static std::string_view key_of(const SortEntry& entry) {
    const char* key = entry.record;
    const std::size_t length = read_number(key);
    return {key, length};
  }

  void sort(Bucket bucket) {
    if (bucket.needs_prefixes) reload(bucket);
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
    std::array<std::uint8_t, 256> is_used{};
    in_batches(from, [&]<std::size_t count>(std::span<const SortEntry, count> batch) {
      const auto digits = digits_of(batch, shift);
#pragma GCC unroll 8
      for (const std::size_t digit : digits) {
        ++next[digit];
        is_used[digit] = 1;
      }
    });

    // Most buckets are small and use few of the 256 digits, so only those are visited.
    std::array<std::uint8_t, 256> digits;
    std::size_t used = 0;
    std::uint32_t start = bucket.start;
    for (std::size_t first = 0; first < is_used.size(); first += 8) {
      std::uint64_t eight = 0;
      for (std::memcpy(&eight, &is_used[first], 8); eight != 0; eight &= eight - 1) {
        const std::size_t digit = first + std::countr_zero(eight) / 8;
        digits[used++] = digit;
        start += std::exchange(next[digit], start);
      }
    }

    in_batches(from, [&]<std::size_t count>(std::span<const SortEntry, count> batch) {
      auto places = digits_of(batch, shift);
#pragma GCC unroll 8
      for (std::size_t& place : places) place = next[place]++;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < count; ++i) to[places[i]] = batch[i];
    });

    start = bucket.start;
    for (const std::uint8_t digit : std::span(digits).first(used)) {
      const Bucket part{start, next[digit] - start, bucket.depth, !bucket.is_in_scratch};
      if (part.count == 1) {
        entries_[start] = to[start];
      } else if (part.count <= few) {
        sort_few(part);
      } else {
        pending_.push_back(part);
      }
      start = next[digit];
    }
  }

  // Counting the entries that precede each takes more comparisons than an insertion sort, but no
  // branch that can be mispredicted.
  void sort_few(const Bucket& bucket) {
    std::array<SortEntry, few> from;
    std::copy_n(place_of(bucket), bucket.count, from.begin());
    SortEntry* const to = entries_ + bucket.start;
    std::array<std::uint32_t, few> ranks;
    for (std::uint32_t i = 0; i < bucket.count; ++i) {
      const std::uint64_t prefix = from[i].prefix;
      std::uint32_t rank = 0;
      for (std::uint32_t j = 0; j < i; ++j) {
        const std::uint32_t precedes = prefix < from[j].prefix;
        ranks[j] += precedes;
        rank += precedes;
      }
      ranks[i] = i - rank;
    }
    for (std::uint32_t i = 0; i < bucket.count; ++i) to[ranks[i]] = from[i];
    for (std::uint32_t first = 0, last = 1; last <= bucket.count; ++last) {
      if (last < bucket.count && to[last].prefix == to[first].prefix) continue;
      if (last - first > 1 && !prefix_is_whole_key(to[first].prefix)) {
        go_deeper({bucket.start + first, last - first, bucket.depth, false});
      }
      first = last;
    }
  }

  // The keys are all over the buffer, so they are fetched now and read later.
  void go_deeper(Bucket bucket) {
    bucket.depth += 7;
    bucket.needs_prefixes = true;
    for (const SortEntry& entry :
         std::span(place_of(bucket), std::min<std::size_t>(bucket.count, few))) {
      __builtin_prefetch(entry.record + bucket.depth);
    }
    pending_.push_back(bucket);
  }

  void reload(Bucket& bucket) const {
    const std::span<SortEntry> entries(place_of(bucket), bucket.count);
    if (load_prefixes(entries, bucket.depth)) return;
    // Keys that share another 7 bytes are likely to share many. Those are skipped in strides that
    // double, so that no key is read much further than all of them agree. To follow two keys to
    // their own difference would reread them at every level (sort_staircase in bench/micro.cpp).
    for (std::size_t stride = 64;; stride *= 2) {
      const std::size_t goal = bucket.depth + stride;
      std::string_view shared = key_of(entries.front()).substr(0, goal);
      for (const SortEntry& entry : entries.subspan(1)) {
        shared = shared.substr(0, common_length(shared, key_of(entry), bucket.depth));
      }
      bucket.depth = shared.size();
      if (shared.size() < goal) break;
    }
    load_prefixes(entries, bucket.depth);
  }

  // Returns whether the new prefixes settle anything.
  static bool load_prefixes(std::span<SortEntry> entries, std::uint32_t depth) {
    std::uint64_t differing = 0;
    for (SortEntry& entry : entries) {
      __builtin_prefetch(std::min(&entry + few, &entries.back())->record + depth);
      const std::string_view key = key_of(entry);
      entry.prefix = key_prefix(key.data() + depth, key.size() - depth);
      differing |= entry.prefix ^ entries.front().prefix;
    }
    return differing != 0 || prefix_is_whole_key(entries.front().prefix);
  }

  SortEntry* entries_;
  SortEntry* scratch_;
  std::vector<Bucket> pending_;
};

}  // namespace

void radix_sort(std::span<SortEntry> entries, SortEntry* scratch) {
  RadixSort(entries.data(), scratch).sort(entries.size());
}

}  // namespace splitmr
