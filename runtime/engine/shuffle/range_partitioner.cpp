// Hadoop's range partitioner samples the input before the job, and its parts are as uneven as the
// sample is wrong. Here the maps have already run. Their sample gets close to each cut, and a short
// merge finds it exactly. So the parts are even on any keys, the same on every run, and a pipe
// needs to be read only once.
#include <optional>
#include <utility>

#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"

namespace splitmr {
namespace {

void wait_for_memory(const Shuffle& shuffle, std::uint64_t task) {
  shuffle.wait_for_memory(segments_of(shuffle.runs()), task);
}

// A key that starts a group, and at most how many records or groups precede it.
struct Mark {
  std::string_view key;
  std::uint64_t before = 0;
};

// Walks the merged records, stopping only where a partition may start.
class Walk {
 public:
  Walk(const Shuffle& shuffle, const RangeOptions& options)
      : shuffle_(shuffle), options_(options) {}

  std::uint64_t passed() const { return passed_; }

  // Never backwards.
  void jump_to(const Mark& mark) {
    std::vector<RunSegment> rest;
    std::uint64_t rank = 0;
    Pages scratch;
    for (const Run& run : shuffle_.runs()) {
      const RunPosition position = lower_bound(run, mark.key, scratch);
      rest.push_back({&run, position.offset, run.size});
      rank += position.rank;
    }
    if (options_.counts_groups) rank = mark.before;
    if (merger_ && rank <= passed_) return;
    passed_ = rank;
    record_ = merger_.emplace(rest, shuffle_.sizes().merge_buffers, 0, shuffle_.threads().stop())
                  .next_stored();
  }

  // Stops at `rank`, or at the first key that is not less than `limit`.
  void walk_to(std::uint64_t rank, std::optional<std::string_view> limit = {}) {
    while (record_ != nullptr && passed_ < rank && (!limit || record_->key < *limit)) {
      if (!options_.counts_groups && (passed_ + 1 < rank || !options_.needs_whole_groups)) {
        step();
        continue;
      }
      const std::string group(options_.group_of(record_->key));
      const std::uint64_t before = passed_;
      while (record_ != nullptr && options_.group_of(record_->key) == group) step();
      if (options_.counts_groups) passed_ = before + 1;
    }
  }

  Cut cut() const {
    // Only samples are compared with the key, so one byte more than they hold is enough.
    constexpr std::size_t length = IndexEntry::longest_key + 1;
    return {record_ != nullptr ? std::string(record_->key.substr(0, length)) : "",
            merger_->offsets(), record_ == nullptr};
  }

 private:
  void step() {
    record_ = merger_->next_stored();
    ++passed_;
  }

  const Shuffle& shuffle_;
  const RangeOptions& options_;
  std::optional<Merger> merger_;
  const StoredRecord* record_ = nullptr;
  std::uint64_t passed_ = 0;
};

// A jump costs a search of every run, so marks lie about as many samples apart as there are runs.
// The last is the end, and holds the total.
std::vector<Mark> find_marks(const Shuffle& shuffle, const RangeOptions& options,
                             std::span<const Sample> samples) {
  std::vector<Mark> marks(1);
  std::uint64_t records = 0;
  for (std::size_t i = 0; i < samples.size(); records += samples[i++].records) {
    const std::string_view group = options.group_of(samples[i].key);
    if (i % (shuffle.runs().size() + 1) == 0 && group > marks.back().key)
      marks.push_back({group, records});
  }
  marks.push_back({"", records});
  return marks;
}

// How many records a fold or combine leaves depends on the memory, so those jobs count groups.
void count_groups(const Shuffle& shuffle, const RangeOptions& options, std::vector<Mark>& marks) {
  shuffle.threads().for_each(marks.size() - 1, [&](std::uint64_t i, unsigned /*worker*/) {
    wait_for_memory(shuffle, i);
    Walk walk(shuffle, options);
    walk.jump_to({marks[i].key});
    walk.walk_to(UINT64_MAX, i + 2 < marks.size() ? std::optional(marks[i + 1].key) : std::nullopt);
    marks[i + 1].before = walk.passed();
  });
  for (std::size_t i = 1; i < marks.size(); ++i) marks[i].before += marks[i - 1].before;
}

}  // namespace

std::vector<Cut> cut_evenly(const Shuffle& shuffle, const RangeOptions& options,
                            std::span<const Sample> samples) {
  std::vector<Cut> cuts(options.partitions);
  if (cuts.size() == 1) return cuts;
  std::vector<Mark> marks = find_marks(shuffle, options, samples);
  if (options.counts_groups) count_groups(shuffle, options, marks);
  const std::uint64_t total = marks.back().before;
  marks.pop_back();

  // Each thread finds a row of cuts in one walk.
  const std::uint64_t rows = std::min<std::uint64_t>(shuffle.threads().count(), cuts.size() - 1);
  shuffle.threads().for_each(rows, [&](std::uint64_t row, unsigned /*worker*/) {
    wait_for_memory(shuffle, row);
    Walk walk(shuffle, options);
    const Mark* latest = nullptr;
    const auto first_of = [&](std::uint64_t r) { return 1 + (cuts.size() - 1) * r / rows; };
    for (std::uint64_t i = first_of(row); i < first_of(row + 1); ++i) {
      const std::uint64_t rank = (total * i + cuts.size() - 1) / cuts.size();
      const Mark* mark =
          &*--std::ranges::lower_bound(marks.begin() + 1, marks.end(), rank, {}, &Mark::before);
      if (std::exchange(latest, mark) != mark) walk.jump_to(*mark);
      walk.walk_to(rank);
      cuts[i] = walk.cut();
    }
  });
  return cuts;
}

}  // namespace splitmr
