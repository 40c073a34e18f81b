#include <splitmr/error.h>
#include <splitmr/plan.h>

#include <algorithm>
#include <numeric>

namespace splitmr {

std::uint64_t Split::length() const {
  std::uint64_t total = 0;
  for (const Chunk& chunk : chunks) total += chunk.length;
  return total;
}

std::uint64_t split_size(const SplitOptions& options, std::uint64_t total_bytes) {
  if (const SparkOptions& spark = options.spark; options.planner == Planner::spark) {
    const std::int64_t each = static_cast<std::int64_t>(total_bytes) / spark.min_partitions;
    return std::max<std::int64_t>(1, std::min(spark.max_bytes, std::max(spark.open_cost, each)));
  }
  const std::int64_t wanted =
      options.planner == Planner::mapred
          ? static_cast<std::int64_t>(total_bytes) / std::max<std::int64_t>(options.goal_maps, 1)
          : options.max;
  return std::max({std::int64_t{1}, options.min, std::min(wanted, options.block)});
}

// Hadoop cuts while remaining / size > 1.1. In whole numbers, that is remaining > size + size / 10.
std::uint64_t count_splits(std::uint64_t file_size, std::uint64_t size) {
  const std::uint64_t largest_last = size + size / 10;
  return file_size <= largest_last ? 1 : 2 + (file_size - largest_last - 1) / size;
}

Plan::Plan(Listing listing, const SplitOptions& options)
    : listing_(std::move(listing)), options_(options) {
  for (const InputFile& file : files()) {
    if (file.size > SplitOptions::no_max - total_bytes_) {
      throw UsageError("the inputs hold 8 EiB or more, which is past what Hadoop can count.");
    }
    total_bytes_ += file.size;
    files_with_bytes_ += file.size > 0 ? 1 : 0;
  }
}

std::uint64_t Plan::weight() const {
  if (options_.planner != Planner::spark) return total_bytes_;
  return std::min<__uint128_t>(
      total_bytes_ + __uint128_t{files_with_bytes_} * options_.spark.open_cost,
      SplitOptions::no_max);
}

std::uint64_t Plan::split_size(const InputFile& file) const {
  SplitOptions own = options_;
  if (file.block_size > 0) own.block = file.block_size;
  return splitmr::split_size(own, weight());
}

void Plan::reset(const SplitOptions& options) {
  options_ = options;
  maps_ = 0;
  series_.clear();
  chunks_.clear();
}

void Plan::add(const Chunk& chunk, std::uint64_t count) {
  if (count == 0) return;
  maps_ += count;
  if (!series_.empty() && series_.back().chunk_count == 1 && !chunk.is_first) {
    const Chunk& last = chunks_.back();
    if (last.file == chunk.file && last.length == chunk.length &&
        last.start + series_.back().count * last.length == chunk.start) {
      series_.back().count += count;
      return;
    }
  }
  series_.push_back({maps_ - count, count, chunks_.size(), 1, chunk.length});
  chunks_.push_back(chunk);
}

void Plan::add(std::span<const Chunk> chunks) {
  Series series{maps_++, 1, chunks_.size(), chunks.size(), 0};
  for (const Chunk& chunk : chunks) series.split_length += chunk.length;
  series_.push_back(series);
  chunks_.insert(chunks_.end(), chunks.begin(), chunks.end());
}

std::span<const Chunk> Plan::chunks(const Series& series) const {
  return std::span(chunks_).subspan(series.first_chunk, series.chunk_count);
}

Split Plan::split(std::uint64_t index) const {
  const Series& series = *--std::ranges::upper_bound(series_, index, {}, &Series::first_split);
  const std::span<const Chunk> first = chunks(series);
  Split split{{first.begin(), first.end()}};
  if (index > series.first_split) {
    split.chunks[0].start += (index - series.first_split) * series.split_length;
    split.chunks[0].is_first = false;
  }
  return split;
}

MapNumbers::MapNumbers(const Plan& plan) : plan_(plan), of_series_(plan.series().size()) {
  const std::vector<Plan::Series>& all = plan.series();
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(),
                           [&](std::size_t i) { return all[i].split_length; });
  for (std::uint64_t map = 0; const std::size_t i : order) {
    of_series_[i] = map;
    map += all[i].count;
  }
}

std::uint64_t MapNumbers::of_split(std::uint64_t split) const {
  const auto series =
      --std::ranges::upper_bound(plan_.series(), split, {}, &Plan::Series::first_split);
  return of_series_[series - plan_.series().begin()] + split - series->first_split;
}

}  // namespace splitmr
