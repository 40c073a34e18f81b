// Hadoop's range partitioner samples the input before the job, and its parts are as uneven as the
// sample is wrong. Here the maps have already run. Their sample gets close to each cut, and a short
// merge finds it exactly. So the parts are even on any keys, the same on every run, and a pipe
// needs to be read only once.
#include <optional>

#include "shuffle/key_ranges.h"
#include "shuffle/merger.h"

namespace splitmr {
namespace {

// Walks the merged records, stopping only where a partition may start.
class Walk {
 public:
  Walk(const JobRun& run, const Shuffle& shuffle) : run_(run), shuffle_(shuffle) { jump_to({}); }

  // How many records a fold or combine leaves depends on the memory, so those jobs count groups.
  bool counts_groups() const { return run_.traits.folds || run_.traits.combines; }
  std::uint64_t passed() const { return passed_; }

  void jump_to(std::string_view key) {
    std::vector<RunSegment> rest;
    std::uint64_t rank = 0;
    Pages scratch;
    for (const Run& run : shuffle_.runs()) {
      const RunPosition position = lower_bound(run, key, scratch);
      rest.push_back({&run, position.offset, run.size});
      rank += position.rank;
    }
    if (merger_ && rank <= passed_) return;
    passed_ = rank;
    record_ = merger_.emplace(rest, run_.budget.merge_buffers, 0, run_.stop()).next();
  }

  void walk_to(std::uint64_t rank) {
    while (record_ != nullptr && passed_ < rank) {
      if (!counts_groups() && (passed_ + 1 < rank || !run_.traits.needs_whole_groups)) {
        step();
        continue;
      }
      const std::string group(run_.program.group_of(record_->key));
      const std::uint64_t before = passed_;
      while (record_ != nullptr && run_.program.group_of(record_->key) == group) step();
      if (counts_groups()) passed_ = before + 1;
    }
  }

  Cut cut() const {
    // Only samples are compared with the key, so one byte more than they hold is enough.
    constexpr std::size_t length = sizeof(IndexEntry::key_start) + 1;
    return {record_ != nullptr ? std::string(record_->key.substr(0, length))
                               : std::string(length, '\xFF'),
            merger_->offsets()};
  }

 private:
  void step() {
    record_ = merger_->next();
    ++passed_;
  }

  const JobRun& run_;
  const Shuffle& shuffle_;
  std::optional<Merger> merger_;
  const Shuffled* record_ = nullptr;
  std::uint64_t passed_ = 0;
};

std::uint64_t count_groups(const JobRun& run, const Shuffle& shuffle) {
  Walk walk(run, shuffle);
  walk.walk_to(unlimited);
  return walk.passed();
}

}  // namespace

std::vector<Cut> cut_evenly(const JobRun& run, const Shuffle& shuffle,
                            std::span<const Sample> samples) {
  std::vector<Cut> cuts(1);
  if (run.plan.reduces == 1) return cuts;
  Walk walk(run, shuffle);
  std::uint64_t total = 0;
  for (const Run& sorted : shuffle.runs()) total += sorted.records;
  if (walk.counts_groups()) total = count_groups(run, shuffle);

  std::size_t sample = 0;
  std::uint64_t most_before_sample = 0;
  for (std::uint64_t partition = 1; partition < run.plan.reduces; ++partition) {
    const std::uint64_t rank = (total * partition + run.plan.reduces - 1) / run.plan.reduces;
    const std::size_t earlier = sample;
    while (sample + 1 < samples.size() && most_before_sample + samples[sample].records < rank) {
      most_before_sample += samples[sample++].records;
    }
    const bool is_far = sample - earlier > shuffle.runs().size();
    if (is_far && !walk.counts_groups()) walk.jump_to(samples[sample].key);
    walk.walk_to(rank);
    cuts.push_back(walk.cut());
  }
  return cuts;
}

}  // namespace splitmr
