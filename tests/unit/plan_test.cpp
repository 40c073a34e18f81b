// The planner and its solver against brute force: every size is tried on small inputs.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "laboratory/plans/saved_listing.h"
#include "laboratory/plans/solver.h"
#include "scratch.h"

namespace splitmr {
namespace {

using Counts = std::set<std::uint64_t>;

std::uint64_t nearest(const Counts& counts, std::uint64_t wanted) {
  // The set is in order, so the first of two that tie is the smaller.
  return *std::ranges::min_element(counts, {}, [&](std::uint64_t count) {
    return std::max(count, wanted) - std::min(count, wanted);
  });
}

Listing random_files(std::mt19937& random) {
  Listing listing;
  for (auto files = 1 + random() % 5; files > 0; --files) {
    InputFile file{.path = "file", .size = random() % 6 == 0 ? 0 : random() % 40};
    if (random() % 5 == 0) file.codec = Codec::gzip;
    if (random() % 20 == 0) file = {.path = "-", .is_pipe = true};
    listing.files.push_back(file);
  }
  return listing;
}

void compare_with_brute_force(const InputFormat& format, Planner planner) {
  std::mt19937 random(6);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 150; ++round) {
    const Listing listing = random_files(random);
    Counts possible;
    for (std::int64_t size = 1; size <= 201; ++size) {
      possible.insert(make_plan(listing, format, {.min = size, .max = size}).maps());
    }
    for (std::uint64_t wanted = 1; wanted <= *possible.rbegin() + 2; ++wanted) {
      Plan plan(listing, {.block = 16, .planner = planner});
      const Solution solution = solve_split_size(plan, format, wanted);
      ASSERT_EQ(plan.maps(), nearest(possible, wanted)) << "round " << round << ", " << wanted;
      ASSERT_EQ(solution.maps(wanted), plan.maps());
      ASSERT_TRUE(solution.is_certain);
      ASSERT_EQ(make_plan(listing, format, plan.options()).maps(), plan.maps());
    }
  }
}

TEST(Plan, CountsSplitsAsHadoopsLoopDoes) {
  for (std::uint64_t size = 1; size < 70; ++size) {
    for (std::uint64_t file = 0; file < 400; ++file) {
      std::uint64_t splits = 1;
      for (std::uint64_t left = file; static_cast<double>(left) / static_cast<double>(size) > 1.1;
           left -= size)
        ++splits;
      ASSERT_EQ(count_splits(file, size), splits) << file << " by " << size;
    }
  }
}

TEST(Plan, HoldsAPetabyteOfTinySplitsInAFewSeries) {
  for (const auto& format : {text_format(), combine_format()}) {
    const Plan plan = make_plan({{{"big", std::uint64_t{1} << 50}}}, *format, {.max = 16});
    EXPECT_EQ(plan.maps(), std::uint64_t{1} << 46);
    EXPECT_LE(plan.series().size(), 3);
    EXPECT_EQ(plan.split(plan.maps() - 1).chunks[0].end(), std::uint64_t{1} << 50);
  }
}

TEST(Solver, FindsTheNearestCountForText) {
  compare_with_brute_force(*text_format(), Planner::mapreduce);
}

TEST(Solver, FindsTheNearestCountUnderTheOlderPlanner) {
  compare_with_brute_force(*text_format(), Planner::mapred);
}

TEST(Solver, FindsTheNearestCountForCombineWhoseCountCanRiseWithTheSize) {
  compare_with_brute_force(*combine_format(), Planner::mapreduce);
  compare_with_brute_force(*combine_format(), Planner::mapred);
}

TEST(Solver, FindsTheNearestCountForNLine) {
  const Scratch scratch;
  scratch.write("a", "1\n2\r\n3\r4\n\n6\n7\n8\n9\n10\n11");
  scratch.write("b", "1\n2\n3\n4\n5\n6\n7\n");
  scratch.write("empty", "");
  scratch.write("mark", "\xEF\xBB\xBF");
  scratch.write("whole.gz", "");
  const Listing listing = list_inputs({scratch.path()}, {});
  const auto maps = [&](std::uint64_t lines) {
    return make_plan(listing, *nline_format({}, lines), {}).maps();
  };
  Counts possible;
  for (std::uint64_t lines = 1; lines <= 12; ++lines) possible.insert(maps(lines));
  for (std::uint64_t wanted = 1; wanted <= 25; ++wanted) {
    const Solution solution = solve_lines_per_map(listing.files, *nline_format({}, 1), wanted);
    EXPECT_EQ(maps(solution.value), nearest(possible, wanted)) << wanted;
    EXPECT_EQ(solution.maps(wanted), nearest(possible, wanted)) << wanted;
  }
}

TEST(Solver, SharesOneFileEvenlyUpToTheLargestSize) {
  for (const std::uint64_t size : {311'349'250ULL, 1ULL << 50, (1ULL << 63) - 1}) {
    for (const std::uint64_t wanted : {1, 2, 7, 1000}) {
      Plan plan(list_sizes({size}, {}), {});
      solve_split_size(plan, *text_format(), wanted);
      EXPECT_EQ(plan.maps(), wanted);
      EXPECT_EQ(plan.split_size(), (size + wanted - 1) / wanted);
    }
  }
}

}  // namespace
}  // namespace splitmr
