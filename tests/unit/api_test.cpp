// What a job's author is promised: hooks, failures, stopping, and input that changes.
#include <gtest/gtest.h>
#include <splitmr/splitmr.h>

#include <cmath>

#include "examples/word_count.h"
#include "laboratory/plans/plan_job.h"
#include "scratch.h"

namespace {

using splitmr::Emitter;
using splitmr::Output;
using splitmr::Record;
using splitmr::Values;

// A job with state, every hook and its own partitioner.
struct Hooks {
  using Key = std::uint64_t;
  using Value = std::string;

  std::string seen;

  void setup(splitmr::Task& task) {
    seen = task.settings().text("test.greeting") + " " + task.name();
  }
  void map(Record line, Emitter<Hooks>& out) {
    seen.append(" ").append(line.text);
    ++out.counter("LINES", "SEEN");
  }
  void cleanup(Emitter<Hooks>& out) { out.emit(out.task().id, seen); }
  int partition(Key id, int /*reduces*/) const {
    return id == 0 ? 1 : static_cast<int>(id - 1) * 9;
  }
  void cleanup(Output& out) { out.write(seen); }
};

class Api : public testing::Test {
 protected:
  Api() {
    spec.inputs = {scratch.write("a", "a\n"), scratch.write("b", "b\nc\nd\n")};
    spec.output = scratch.path("made/out");
    control.tune = [](splitmr::Budget& budget) { budget.slice_bytes = 1; };
  }

  template <class Job>
  splitmr::JobResult run(const Job& job) {
    control.stop = spec.stop;
    return splitmr::run_step(splitmr::make_step(splitmr::make_program(job), spec), control);
  }

  template <class Job>
  std::string failure_of(const Job& job) {
    try {
      run(job);
    } catch (const splitmr::Error& error) {
      EXPECT_FALSE(std::filesystem::exists(scratch.path("made")));
      return error.what();
    }
    return "no failure";
  }

  Scratch scratch;
  splitmr::JobSpec spec;
  splitmr::RunControl control;
};

TEST_F(Api, GivesEachTaskItsOwnCopyOfTheJobAndRunsItsHooksOnce) {
  spec.settings.set("test.greeting", "hi");
  spec.settings.set(splitmr::keys::reduces, 3);
  EXPECT_EQ(run(Hooks()).counters.get("LINES.SEEN"), 4);
  EXPECT_EQ(scratch.read("made/out/part-r-00000"), "1\thi map 1 a\nhi reduce 0\n");
  EXPECT_EQ(scratch.read("made/out/part-r-00001"), "0\thi map 0 b c d\nhi reduce 1\n");
  EXPECT_EQ(scratch.read("made/out/part-r-00002"), "hi reduce 2\n");
}

TEST_F(Api, RefusesAPartitionThatDoesNotExist) {
  spec.inputs.push_back(spec.inputs[0]);
  spec.settings.set(splitmr::keys::reduces, 2);
  EXPECT_NE(failure_of(Hooks()).find("the partitioner chose 9"), std::string::npos);
}

struct Fails {
  using Key = std::string_view;
  using Value = std::int8_t;
  static constexpr auto fold = splitmr::sum;

  std::string where;
  std::stop_source stop{};

  void map(Record line, Emitter<Fails>& out) const {
    if (where == "map" && line.text == "c") throw std::logic_error("bad \x1B line");
    if (where == "stop") stop.request_stop();
    out.emit("key", where == "sum" ? 100 : 1);
  }
  void reduce(Key /*key*/, Values<Fails>& /*values*/, Output& out) const {
    out.write("half a result");
    if (where == "reduce") throw 7;
  }
};

TEST_F(Api, NamesTheTaskThatThrewAndLeavesNothing) {
  EXPECT_EQ(failure_of(Fails{"map"}),
            "map 0 (" + scratch.path("b") + R"(, bytes 0 to 6) failed: "bad \x1b line")" +
                "\n  The record, at offset 2 of " + scratch.path("b") + ", was: \"c\"");
  EXPECT_TRUE(failure_of(Fails{"reduce"}).starts_with("reduce 0 failed"));
  EXPECT_NE(failure_of(Fails{"sum"}).find("overflowed"), std::string::npos);
}

TEST_F(Api, StopsWhenAskedAndLeavesNothing) {
  const Fails job{"stop"};
  spec.stop = job.stop.get_token();
  EXPECT_EQ(failure_of(job), "the job was stopped.");
}

TEST_F(Api, RefusesAnOutputThatIsNotLocal) {
  spec.output = "s3://bucket/out";
  EXPECT_NE(failure_of(WordCount()).find("not on this machine"), std::string::npos);
  EXPECT_FALSE(std::filesystem::exists("s3:"));
}

struct Bracketed : splitmr::OutputFormat {
  void append_row(std::string& text, std::span<const splitmr::Field> fields) const override {
    for (const splitmr::Field& field : fields)
      text.append(field.is_number ? "#" : "[")
          .append(field.text)
          .append(field.is_number ? "" : "]");
  }
  std::string header() const override { return "word, count\n"; }
};

TEST_F(Api, WritesEachPartInTheJobsOwnOutputFormat) {
  spec.output_format = std::make_shared<Bracketed>();
  spec.settings.set(splitmr::keys::reduces, 2);
  splitmr::run(WordCount(), spec);
  EXPECT_EQ(scratch.read("made/out/part-r-00000"), "word, count\n[a]#1\n[c]#1\n");
  EXPECT_EQ(scratch.read("made/out/part-r-00001"), "word, count\n[b]#1\n[d]#1\n");
}

struct FailsLate {
  using Key = std::string_view;
  using Value = int;
  static constexpr auto fold = splitmr::sum;

  bool exits = false;

  void map(Record line, Emitter<FailsLate>& out) const {
    if (exits) std::exit(0);
    out.emit(line.text, 1);
  }
  int partition(Key /*key*/, int /*reduces*/) const { throw std::logic_error("no place"); }
};

TEST_F(Api, GivesAnErrorIfThePartitionerThrowsUnderAFold) {
  EXPECT_NE(failure_of(FailsLate()).find("failed: no place"), std::string::npos);
}

TEST_F(Api, FailsIfATaskCallsExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_and_exit = [&] {
    spec.output = "out-of-a-job-that-exits";
    splitmr::run(FailsLate{true}, spec);
  };
  EXPECT_EXIT(run_and_exit(), testing::ExitedWithCode(1), "called exit");
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    EXPECT_FALSE(entry.path().filename().string().starts_with(".splitmr-staging"));
  }
}

TEST(Folds, GiveOneLeastAndGreatestInAnyOrder) {
  std::array<int, 5> order = {0, 1, 2, 3, 4};
  const std::array<double, 5> numbers = {NAN, -0.0, 0.0, 2, -NAN};
  do {
    std::pair least(1, numbers[order[0]]);
    double greatest = numbers[order[0]];
    for (const int i : order) {
      least = splitmr::minimum(least, std::pair(1, numbers[i]));
      greatest = splitmr::maximum(greatest, numbers[i]);
    }
    ASSERT_EQ(splitmr::detail::text_of(std::pair(least, greatest)), "1\t-0\tnan");
  } while (std::ranges::next_permutation(order).found);
}

// Changes a file once the job has planned it.
struct Meddler : splitmr::Observer {
  explicit Meddler(std::function<void()> change) : meddle(std::move(change)) {}
  void planned(const splitmr::JobPlan& /*plan*/) override { meddle(); }
  std::function<void()> meddle;
};

TEST_F(Api, FailsByNameIfAnInputShrinksOrIsReplaced) {
  Meddler meddler([&] { std::filesystem::resize_file(scratch.path("b"), 3); });
  control.observers = {&meddler};
  EXPECT_NE(failure_of(WordCount()).find("/b shrank"), std::string::npos);
  meddler.meddle = [&] {
    std::filesystem::rename(scratch.write("new", "xyz\n"), scratch.path("a"));
  };
  EXPECT_NE(failure_of(WordCount()).find("/a was replaced"), std::string::npos);
}

TEST_F(Api, ReadsAGrowingFileToTheEndOfItsLastPlannedLine) {
  scratch.write("b", "b\nhal");
  Meddler meddler([&] {
    std::ofstream(scratch.path("a"), std::ios::app) << "late\n";
    std::ofstream(scratch.path("b"), std::ios::app) << "f\nlate\n";
  });
  control.observers = {&meddler};
  run(WordCount());
  EXPECT_EQ(scratch.read("made/out/part-r-00000"), "a\t1\nb\t1\nhalf\t1\n");
}

TEST(SortBytes, OrderNumbersAsTheyAreAndGiveThemBack) {
  const auto check = []<class T>(std::initializer_list<T> rising) {
    std::string before;
    for (const T number : rising) {
      std::string bytes;
      std::string scratch;
      splitmr::detail::encode_field(bytes, number);
      T back{};
      splitmr::detail::decode(bytes, back, scratch);
      EXPECT_EQ(back, number);
      EXPECT_LT(std::exchange(before, bytes), bytes);
    }
  };
  check.operator()<std::int64_t>(
      {INT64_MIN, -65537, -257, -256, -2, -1, 0, 1, 255, 256, INT64_MAX});
  check.operator()<std::uint64_t>({0, 1, INT64_MAX, UINT64_MAX});
  check.operator()<double>({-INFINITY, -1e300, -1, -5e-324, 0, 5e-324, 0.1, 1e300, INFINITY});
  check.operator()<float>({-2.5F, 0, 1e30F});
}

}  // namespace
