// Larger splits never make more maps, so a binary search finds the size for any count. The slop,
// whole files and codecs need no algebra here: each trial is the real planner's.
//
// The combine format and Spark are the exceptions. A slightly larger maximum can pack files worse,
// so if the binary search misses, the sizes around the place where it ended are tried one by one.
#include "laboratory/plans/solver.h"

#include <splitmr/line_reader.h>
#include <splitmr/lines.h>

#include <algorithm>
#include <functional>

namespace splitmr {
namespace {

constexpr std::uint64_t most_goal_maps = std::numeric_limits<std::int32_t>::max();  // a Java int
constexpr std::uint64_t max_scan_work = 4'000'000;  // trials times files: a fraction of a second

std::uint64_t divide_up(std::uint64_t total, std::uint64_t parts) {
  return total == 0 ? 0 : (total - 1) / parts + 1;
}

// Tries values in [least, most], and remembers those that came nearest.
class Search {
 public:
  using Count = std::function<std::uint64_t(std::uint64_t value)>;

  Search(Count count, std::uint64_t wanted, std::uint64_t least, std::uint64_t most)
      : count_(std::move(count)), wanted_(wanted), least_(least), most_(std::max(least, most)) {}

  // Returns the first value that gives no more maps than are wanted.
  std::uint64_t bisect() {
    attempt(least_);
    attempt(most_);
    return first_with_at_most(wanted_);
  }

  void scan_around(std::uint64_t middle, std::uint64_t trials) {
    if (!found_.fewer || !found_.more) return;  // The two ends are the extremes, even for combine.
    const std::uint64_t first = middle - std::min(middle - least_, trials / 2);
    const std::uint64_t last = std::min(first + trials, most_);
    for (std::uint64_t value = first; value <= last && !is_exact(); ++value) attempt(value);
    if (first == least_ && last == most_) return;
    // Then sizes far apart, from half to double: a combined split holds one to two maximums.
    for (std::uint64_t i = 0; i < trials && !is_exact(); ++i) {
      attempt(std::clamp(middle / 2 + (middle + middle / 2) / trials * i, least_, most_));
    }
    found_.is_certain = is_exact();
  }

  // Settles on the value nearest to an even share of `total`.
  Solution finish(std::uint64_t total) {
    const std::uint64_t maps = found_.maps(wanted_);
    Solution solution = found_;
    solution.value = maps == found_.fewer ? value_of_fewer_ : value_of_more_;
    std::uint64_t even = divide_up(total, std::max<std::uint64_t>(maps, 1));
    even = std::clamp(even, least_, most_);
    if (const std::uint64_t count = count_(even); count != maps) {
      even = count > maps ? first_with_at_most(maps) : first_with_at_most(maps - 1) - 1;
    }
    if (even >= least_ && count_(even) == maps) solution.value = even;
    return solution;
  }

 private:
  bool is_exact() const { return found_.fewer == wanted_; }

  std::uint64_t attempt(std::uint64_t value) {
    const std::uint64_t maps = count_(value);
    if (maps <= wanted_ && (!found_.fewer || maps > *found_.fewer)) {
      found_.fewer = maps;
      value_of_fewer_ = value;
    }
    if (maps >= wanted_ && (!found_.more || maps < *found_.more)) {
      found_.more = maps;
      value_of_more_ = value;
    }
    return maps;
  }

  std::uint64_t first_with_at_most(std::uint64_t maps) {
    std::uint64_t low = least_;
    for (std::uint64_t high = most_; low < high;) {
      const std::uint64_t middle = low + (high - low) / 2;
      if (attempt(middle) <= maps) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  Count count_;
  std::uint64_t wanted_;
  std::uint64_t least_;
  std::uint64_t most_;
  Solution found_;
  std::uint64_t value_of_fewer_ = 1;
  std::uint64_t value_of_more_ = 1;
};

Solution search_sizes(Plan& plan, const InputFormat& format, std::uint64_t wanted) {
  const std::uint64_t total = plan.weight();
  const auto count = [&](std::uint64_t size) {
    plan.reset(with_split_size(plan.options(), size, total));
    format.add_splits(plan);
    return plan.maps();
  };
  const bool combines = format.cutting() == Cutting::by_packing;
  SplitOptions finest = with_split_size(plan.options(), 1, total);
  if (combines) finest.planner = Planner::mapreduce;
  // Under combine, empty files join the others only if the split is still open after them all.
  const std::uint64_t most = std::min<std::uint64_t>(total + 1, SplitOptions::no_max);
  Search search(count, wanted, split_size(finest, total), most);
  const std::uint64_t crossing = search.bisect();
  if (combines || finest.planner == Planner::spark)
    search.scan_around(crossing,
                       max_scan_work / (plan.files().size() + 16) / (combines ? 1 : 8) + 2);
  return search.finish(total);
}

}  // namespace

SplitOptions with_split_size(SplitOptions options, std::uint64_t size, std::uint64_t total_bytes) {
  options.min = options.max = static_cast<std::int64_t>(size);
  options.spark = {.max_bytes = options.max, .open_cost = options.spark.open_cost};
  options.goal_maps = static_cast<std::int64_t>(
      std::clamp<std::uint64_t>(divide_up(total_bytes, size), 1, most_goal_maps));
  return options;
}

Solution solve_split_size(Plan& plan, const InputFormat& format, std::uint64_t wanted) {
  const Solution solution = search_sizes(plan, format, wanted);
  plan.reset(with_split_size(plan.options(), solution.value, plan.total_bytes()));
  format.add_splits(plan);
  return solution;
}

Solution solve_lines_per_map(const std::vector<InputFile>& files, const InputFormat& format,
                             std::uint64_t wanted) {
  std::vector<std::uint64_t> lines_in_file;
  std::uint64_t total = 0;
  ReadContext context;
  const LineOptions every_line;
  for (const InputFile& file : files) {
    std::uint64_t lines = 0;
    if (format.can_split(file)) {
      LineReader reader({&file, 0, file.size}, context, every_line);
      for (LineBlock block; reader.next_block(block);) lines += count_lines(block.text);
    }
    // A file that cannot be cut is one map, as a file of one line is.
    if (lines == 0 && (file.size > 0 || !format.can_split(file))) lines = 1;
    lines_in_file.push_back(lines);
    total += lines;
  }
  const auto count = [&](std::uint64_t per_map) {
    std::uint64_t maps = 0;
    for (const std::uint64_t lines : lines_in_file) maps += divide_up(lines, per_map);
    return maps;
  };
  Search search(count, wanted, 1, std::min(total, most_goal_maps));
  search.bisect();
  return search.finish(total);
}

}  // namespace splitmr
