#include "splits/spark_splits.h"

#include <splitmr/error.h>

#include <algorithm>

namespace splitmr {
namespace {

using Weight = __uint128_t;

// `count` chunks of one length, back to back.
struct Chunks {
  Chunk first;
  std::uint64_t count = 1;

  Chunk operator[](std::uint64_t i) const {
    return {first.file, first.start + i * first.length, first.length};
  }
};

std::vector<Chunks> cut(const InputFormat& format, const Plan& plan) {
  const std::uint64_t size = plan.split_size();
  std::vector<Chunks> all;
  for (const InputFile& file : plan.files()) {
    const std::uint64_t whole =
        format.can_split(file) && !plan.options().no_split ? file.size / size : 0;
    if (whole > 0) all.push_back({{&file, 0, size}, whole});
    // A pipe and an archive's member only seem to be empty.
    if (file.size > whole * size || file.is_pipe || file.archive)
      all.push_back({{&file, whole * size, file.size - whole * size}});
  }
  std::ranges::stable_sort(all, std::greater<>(),
                           [](const Chunks& some) { return some.first.length; });
  return all;
}

void pack(std::span<const Chunks> all, Weight capacity, Plan& plan) {
  const Weight open_cost = plan.options().spark.open_cost;
  std::vector<Chunk> open;
  Weight weight = 0;
  const auto close = [&] {
    if (!open.empty()) plan.add(open);
    open.clear();
    weight = 0;
  };
  std::uint64_t listed = 0;
  for (const Chunks& some : all) {
    const std::uint64_t length = some.first.length;
    for (std::uint64_t i = 0; i < some.count; ++i) {
      if (weight + length > capacity || some.first.file->is_pipe) close();
      if (weight == 0 && length + open_cost + length > capacity && i + 1 < some.count) {
        close();
        plan.add(some[i], some.count - 1 - i);  // No two of these fit in a split.
        i = some.count - 1;
      }
      if (++listed > max_maps)
        throw UsageError(
            "the splits would pack more than 10,000,000 chunks. Raise "
            "spark.sql.files.maxPartitionBytes.");
      open.push_back(some[i]);
      weight += length + open_cost;
    }
  }
  close();
}

}  // namespace

void add_spark_splits(const InputFormat& format, Plan& plan) {
  const std::vector<Chunks> all = cut(format, plan);
  const SplitOptions options = plan.options();
  pack(all, plan.split_size(), plan);

  const std::uint64_t most = options.spark.max_partitions;
  if (most == 0 || plan.maps() <= most) return;
  Weight total = 0;
  for (const Chunks& some : all)
    total += Weight{some.count} * (some.first.length + options.spark.open_cost);
  plan.reset(options);
  pack(all, (total + most - 1) / most, plan);
}

}  // namespace splitmr
