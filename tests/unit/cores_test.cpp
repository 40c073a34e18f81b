// Work must not grow with threads, and each thread must get some. These tests count, and never
// time, so they say the same on any number of cores.
#include <gtest/gtest.h>
#include <splitmr/detail/compress.h>
#include <splitmr/splitmr.h>

#include <condition_variable>
#include <random>
#include <set>
#include <thread>

#include "engine/driver.h"
#include "engine/map/slices.h"
#include "engine/threads/machine.h"
#include "examples/sort.h"
#include "examples/word_count.h"
#include "trial.h"

namespace splitmr {
namespace {

// Holds each thread that comes until enough others have.
class Meeting {
 public:
  explicit Meeting(std::size_t expected) : expected_(expected) {}

  void attend() {
    std::unique_lock lock(mutex_);
    if (!came_.insert(std::this_thread::get_id()).second) return;
    changed_.notify_all();
    if (!changed_.wait_for(lock, std::chrono::seconds(60),
                           [&] { return came_.size() >= expected_; }))
      throw Error("only " + std::to_string(came_.size()) + " threads came");
  }
  std::size_t came() const { return came_.size(); }

 private:
  std::size_t expected_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::thread::id> came_;
};

struct MeetingCount {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = sum;

  Meeting* maps;
  Meeting* reduces;

  void map(Record line, Emitter<MeetingCount>& out) const {
    maps->attend();
    for (const std::string_view word : words(line.text)) out.emit(word, 1);
  }
  void reduce(Key word, Values<MeetingCount>& total, Output& out) const {
    reduces->attend();
    out.write(word, total.front());
  }
};

class Cores : public testing::Test {
 protected:
  Cores() {
    std::mt19937 random(1);
    while (text.size() < 400'000) text += std::to_string(random() % 3000) + " \n"[random() % 9 / 8];
    spec.sync = false;
    spec.memory = std::uint64_t{8} << 30;
    control.tune = [](Budget& budget) {
      budget.slice_bytes = budget.batch_bytes = 4000;
      budget.range_bytes = 500;
      budget.shuffle.index_stride = 100;
    };
  }

  template <class Job>
  JobResult run(const Job& job, std::vector<std::string> inputs, unsigned threads) {
    spec.inputs = std::move(inputs);
    spec.output = scratch.path("out" + std::to_string(++runs_));
    spec.threads = threads;
    return run_on_engine(job, spec, control);
  }

  std::string gzipped(const std::string& name, const std::string& bytes) const {
    return scratch.write(name, compress(Codec::gzip, {.text = bytes, .is_last = true}));
  }

  std::string text;
  Scratch scratch;
  JobSpec spec;
  RunControl control;

 private:
  int runs_ = 0;
};

TEST_F(Cores, ShuffleEachKeyOnceHoweverManyMeetIt) {
  const std::string input = scratch.write("in", text);
  Meeting maps(32);
  Meeting reduces(1);
  EXPECT_EQ(run(MeetingCount{&maps, &reduces}, {input}, 32).shuffle_bytes,
            run(WordCount(), {input}, 1).shuffle_bytes);
}

TEST_F(Cores, AllMapAndReduceWhatCanBeReadOnlyFromItsStart) {
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, '\0'};
  const FullPipe pipe(text);
  for (const std::string& input : {pipe.path(), gzipped("a.gz", text), scratch.write("b", wide)}) {
    Meeting maps(8);
    Meeting reduces(8);
    EXPECT_EQ(run(MeetingCount{&maps, &reduces}, {input}, 8).maps, 1U);
    EXPECT_EQ(maps.came(), 8U) << input;
    EXPECT_EQ(reduces.came(), 8U) << input;
  }
}

TEST_F(Cores, StartOnTheLongestTaskThatCannotBeSliced) {
  const JobResult result = run(
      WordCount(), {scratch.write("a", text), gzipped("b.gz", "short"), gzipped("c.gz", text)}, 2);
  EXPECT_EQ(Slices(*result.plan, 4000)[0].chunk.file->path, scratch.path("c.gz"));
}

TEST_F(Cores, DoNotShrinkTheLargestRecord) {
  const std::string input = scratch.write("in", std::string(6 << 20, 'x') + "\n" + text);
  spec.memory = 96 << 20;
  control.tune = nullptr;
  const JobResult result = run(Sort(), {input, input, input}, 16);
  EXPECT_EQ(result.counters[Counter::reduce_output_records], 3 * (1 + count_lines(text)));
}

TEST(Machine, ObeysTheTightestControlGroupOfEitherVersion) {
  const Scratch two;
  two.write("proc/self/cgroup", "0::/a/b\n");
  two.write("sys/fs/cgroup/a/b/memory.max", "max\n");
  two.write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  two.write("sys/fs/cgroup/a/memory.max", "1000000\n");
  two.write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(Machine::here(two.path()).memory, 1000000);
  EXPECT_EQ(Machine::here(two.path()).cores, 1);

  const Scratch one;
  one.write("proc/self/cgroup", "4:memory:/a\n3:cpu,cpuacct:/\n");
  one.write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "2000000\n");
  one.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  one.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(Machine::here(one.path()).memory, 2000000);
  EXPECT_EQ(Machine::here(one.path()).cores, 1);
}

}  // namespace
}  // namespace splitmr
