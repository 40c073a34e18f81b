// The central property: whatever the files, pipes, codecs, splits, slices, buffers, threads, memory
// and reduces, the engine gives what run_sequential() does.
#include <gtest/gtest.h>

#include "examples/sort.h"
#include "examples/word_count.h"
#include "trial.h"

namespace {

using splitmr::Counter;

// Counts what the engine did, so that the test can tell that it took the hard paths.
struct Coverage : splitmr::Observer {
  void worked(const splitmr::Work& work) override { ++count[work.phase]; }
  std::map<splitmr::Phase, std::uint64_t> count;
};

// The sequential result, dealt into parts as the job's partitioner must deal it.
void expect_parts(const std::vector<std::string>& parts, const Lines& expected, bool is_by_range) {
  std::vector<std::string> wanted(parts.size());
  std::string all;
  for (const std::string& part : parts) all += part;
  if (is_by_range) {
    EXPECT_EQ(all, joined(expected));
    return;
  }
  for (const std::string& line : expected) {
    std::uint32_t hash = 1;
    for (const char byte : line.substr(0, line.find('\t')))
      hash = 31 * hash + static_cast<signed char>(byte);
    wanted[(hash & 0x7fffffff) % parts.size()] += line + "\n";
  }
  EXPECT_EQ(parts, wanted);
}

template <class Job>
void check_against_sequential() {
  Coverage coverage;
  std::uint64_t maps = 0;
  std::uint64_t reduces = 0;
  for (unsigned seed = 0; seed < 120 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Trial trial(seed);
    trial.control.observers = {&coverage};
    const std::vector<std::string> parts = trial.parts<Job>();
    expect_parts(parts, splitmr::run_sequential(trial.job<Job>(), trial.lines),
                 splitmr::detail::PartitionsByRange<Job>);
    const splitmr::JobResult tuned = trial.result;
    maps += tuned.maps;
    reduces += tuned.reduces;
    EXPECT_EQ(tuned.counters[Counter::map_input_records], trial.lines.size());

    // With no helping and no spills, each part and the counters are the same.
    trial.control = {};
    trial.spec.threads = 1;
    trial.spec.classic = true;
    EXPECT_EQ(trial.parts<Job>("plain"), parts);
    for (const Counter counter : {Counter::map_output_records, Counter::map_output_bytes,
                                  Counter::reduce_input_groups, Counter::reduce_output_records}) {
      EXPECT_EQ(trial.result.counters[counter], tuned.counters[counter]);
    }
  }
  EXPECT_GT(coverage.count[splitmr::Phase::spill], 100);
  EXPECT_GT(coverage.count[splitmr::Phase::merge], 50);
  EXPECT_GT(coverage.count[splitmr::Phase::map], maps);
  EXPECT_GT(coverage.count[splitmr::Phase::reduce], reduces);
}

TEST(Engine, FoldsAsTheSequentialVersionDoes) { check_against_sequential<WordCount>(); }
TEST(Engine, FoldsNumbersIntoRanges) { check_against_sequential<Extremes>(); }
TEST(Engine, FoldsWithinGroups) { check_against_sequential<NestedFold>(); }
TEST(Engine, KeepsValuesInInputOrderThroughACombiner) { check_against_sequential<Concatenate>(); }
TEST(Engine, KeepsValuesInInputOrderThroughGrouping) { check_against_sequential<Textbook>(); }
TEST(Engine, SortsWithinGroups) { check_against_sequential<Nested>(); }
TEST(Engine, SortsLines) { check_against_sequential<Sort>(); }

}  // namespace
