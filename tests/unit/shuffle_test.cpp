// The shuffle alone: no job, no input and no output.
#include "engine/shuffle/shuffle.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "engine/job/budget.h"
#include "engine/shuffle/grouper.h"
#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"
#include "engine/shuffle/run_builder.h"
#include "scratch.h"

namespace splitmr {
namespace {

struct Row {
  std::uint32_t partition;
  std::string key;
  std::string value;

  auto operator<=>(const Row&) const = default;
};
using Rows = std::vector<Row>;

constexpr std::size_t ample = 64 << 20;

ShuffleSizes sizes_of(std::size_t sort_buffer, std::size_t runs_in_memory, std::size_t fan_in) {
  return {.sort_buffer = sort_buffer,
          .merge_buffers = ample,
          .large_record = ample,
          .runs_in_memory = runs_in_memory,
          .indexes = ample,
          .index_stride = 64,
          .fan_in = fan_in};
}

Rows random_rows(std::mt19937& random, std::uint32_t partitions, std::size_t count, unsigned keys) {
  Rows rows(count);
  for (Row& row : rows) {
    const unsigned key = random() % keys;
    row = {key % partitions, std::to_string(key), std::string(random() % 8 / 6, 'v')};
  }
  return rows;
}

Rows stably_sorted(Rows rows) {
  std::ranges::stable_sort(rows, {},
                           [](const Row& row) { return std::tie(row.partition, row.key); });
  return rows;
}

// The rows go in as stretches of ten, last stretch first, each by some thread.
void fill(Shuffle& shuffle, const Rows& rows, std::size_t group_table = 0) {
  std::deque<RunBuilder> builders;
  for (unsigned i = 0; i < shuffle.threads().count(); ++i) builders.emplace_back(shuffle, i);
  const std::uint64_t stretches = (rows.size() + 9) / 10;
  shuffle.threads().for_each(stretches, [&](std::uint64_t index, unsigned worker) {
    const std::uint64_t order = stretches - 1 - index;
    builders[worker].start(order, false);
    Grouper grouper(group_table, Budget().longest_grouped_key, builders[worker], [] {});
    Collector& in = group_table > 0 ? static_cast<Collector&>(grouper) : builders[worker];
    for (std::size_t i = 10 * order; i < std::min(10 * order + 10, rows.size()); ++i)
      in.collect(rows[i].partition, rows[i].key, rows[i].value);
    grouper.flush();
    builders[worker].keep();
  });
  for (RunBuilder& builder : builders) builder.seal();
  shuffle.merge_passes();
}

Rows drain(const Shuffle& shuffle, const KeyRanges& ranges) {
  Rows rows;
  for (std::uint64_t i = 0; i < ranges.size(); ++i) {
    const KeyRange range = ranges[i];
    Merger merger(range.segments, ample, shuffle.partition_bytes(), {});
    while (const Shuffled* record = merger.next())
      rows.push_back({range.partition, std::string(record->key), std::string(record->value)});
  }
  return rows;
}

TEST(Shuffle, IsAStableSortByPartitionAndKey) {
  const Scratch scratch;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const std::uint32_t partitions = 1 + random() % 4;
    const Rows rows = random_rows(random, partitions, random() % 500, 1 + random() % 60);
    Threads threads(1 + random() % 5);
    const std::size_t fan_in = 2 + random() % 6;
    Shuffle shuffle(sizes_of(200 + random() % 4000, random() % 4 * 8000, fan_in), partitions,
                    scratch.path(), threads);
    fill(shuffle, rows, random() % 2 * (1 + random() % 2000));
    EXPECT_LE(shuffle.runs().size(), fan_in);
    const KeyRanges ranges(shuffle,
                           {.partitions = partitions, .is_shared = true, .range_bytes = 100});
    ASSERT_EQ(drain(shuffle, ranges), stably_sorted(rows)) << "seed " << seed;
  }
}

TEST(Shuffle, ForgetsAnAttemptThatIsTakenBack) {
  const Scratch scratch;
  Threads threads(1);
  Shuffle shuffle(sizes_of(300, 0, 100), 1, scratch.path(), threads);
  RunBuilder builder(shuffle, 0);
  for (const std::string value : {"first", "failed", "second"}) {
    builder.start(value == "first" ? 0 : 1, true);
    for (int i = 0; i < (value == "failed" ? 50 : 1); ++i) builder.collect(0, "key", value);
    if (value == "failed") {
      ASSERT_TRUE(builder.take_back());
    } else {
      builder.keep();
    }
  }
  builder.seal();
  EXPECT_EQ(drain(shuffle, KeyRanges(shuffle, {})),
            (Rows{{0, "key", "first"}, {0, "key", "second"}}));
}

TEST(Shuffle, GivesEveryThreadAShareOfAMergePass) {
  const Scratch scratch;
  std::mt19937 random(1);
  Threads threads(8);
  std::mutex mutex;
  std::vector<std::uint64_t> merges;
  Shuffle shuffle(
      sizes_of(1000, 0, 100), 1, scratch.path(), threads,
      [&](const splitmr::Run& run, bool is_merge, unsigned /*worker*/, double /*time*/) {
        const std::lock_guard lock(mutex);
        if (is_merge) merges.push_back(run.size);
      });
  RunBuilder builder(shuffle, 0);  // One, so that the number of runs does not depend on timing.
  for (const Row& row : random_rows(random, 1, 4000, 1000)) builder.collect(0, row.key, row.value);
  builder.seal();
  shuffle.merge_passes();
  EXPECT_GE(merges.size(), 8U);
}

TEST(Shuffle, CutsKeysWithALongCommonStartIntoAsManyRanges) {
  const Scratch scratch;
  const auto ranges_with = [&](const std::string& before, const std::string& after) {
    std::mt19937 random(2);
    Rows rows = random_rows(random, 1, 2000, 1'000'000);
    for (Row& row : rows) row.key.insert(0, before).append(after);
    Threads threads(4);
    Shuffle shuffle(sizes_of(ample, ample, 100), 1, scratch.path(), threads);
    fill(shuffle, rows);
    return KeyRanges(shuffle, {.is_shared = true, .range_bytes = 10'000}).size();
  };
  const std::string url = "https://example.org/" + std::string(300, 'a');
  EXPECT_GT(ranges_with("", url), 50U);
  EXPECT_GT(ranges_with(url, ""), 50U);
}

TEST(Grouper, SendsARepeatedValueOnceWithItsCount) {
  const Scratch scratch;
  Threads threads(1);
  Shuffle shuffle(sizes_of(ample, ample, 100), 1, scratch.path(), threads);
  RunBuilder builder(shuffle, 0);
  Grouper grouper(1 << 20, Budget().longest_grouped_key, builder, [] {});
  for (int i = 0; i < 100'000; ++i) grouper.collect(0, i % 2 == 0 ? "even" : "odd", "1");
  grouper.flush();
  builder.seal();
  EXPECT_LT(shuffle.bytes(), 50U);
  EXPECT_EQ(drain(shuffle, KeyRanges(shuffle, {})).size(), 100'000U);
}

}  // namespace
}  // namespace splitmr
