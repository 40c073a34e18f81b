#include "laboratory/plans/parquet_layout.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>

namespace splitmr {

RowGroup RowGroups::operator[](std::uint64_t index) const {
  if (!are_assumed()) return listed_[index];
  return {index * size_, std::min(size_, file_size_ - index * size_)};
}

std::uint64_t RowGroups::largest() const {
  std::uint64_t most = std::min(size_, file_size_);
  for (const RowGroup& group : listed_) most = std::max(most, group.length);
  return most;
}

std::uint64_t RowGroups::before(std::uint64_t offset) const {
  std::uint64_t low = 0;
  for (std::uint64_t high = count_; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    if ((*this)[middle].midpoint() < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

RowGroups::Held RowGroups::held_by(const Chunk& chunk) const {
  Held held{before(chunk.start)};
  held.count = before(chunk.end()) - held.first;
  if (held.count == 0) return held;
  if (are_assumed()) {
    held.bytes = std::min(held.count * size_, file_size_ - held.first * size_);
  } else {
    for (const RowGroup& group : listed_.subspan(held.first, held.count))
      held.bytes += group.length;
  }
  return held;
}

std::vector<RowGroups::Share> RowGroups::shares(Chunk chunk, std::uint64_t count) const {
  std::vector<Share> all;
  const auto add = [&](const Share& share) {
    if (share.chunks > 0) all.push_back(share);
    chunk.start += share.chunks * chunk.length;
    count -= share.chunks;
  };
  // How many of the chunks that are left end before they reach that row group's midpoint.
  const auto chunks_before = [&](std::uint64_t group) {
    if (group == count_) return count;
    const std::uint64_t midpoint = std::max((*this)[group].midpoint(), chunk.start);
    return std::min(count, (midpoint - chunk.start) / chunk.length);
  };
  if (are_assumed() && count_ > 0) {
    // All midpoints but the last are evenly spaced. So a chunk among them holds either `fewest` or
    // one more, and their total tells how many hold one more.
    const std::uint64_t even = chunks_before(count_ - 1);
    const std::uint64_t fewest = chunk.length / size_;
    const std::uint64_t fuller =
        held_by({chunk.file, chunk.start, even * chunk.length}).count - even * fewest;
    add({fuller, fewest + 1, (fewest + 1) * size_});
    add({even - fuller, fewest, fewest * size_});
  }
  while (count > 0) {
    const Held held = held_by(chunk);
    add({held.count > 0 ? 1 : chunks_before(held.first), held.count, held.bytes});
  }
  return all;
}

std::string ParquetLayout::read_footers(const Plan& plan) {
  std::string cause;
  for (const InputFile& file : plan.files()) {
    if (!file.is_parquet) continue;
    try {
      std::vector<RowGroup> groups = read_row_groups(file);
      std::ranges::stable_sort(groups, {}, &RowGroup::midpoint);
      footers_[file.path] = std::move(groups);
    } catch (const Error& error) {
      if (!cause.empty()) continue;
      // Only the first sentence. Any others tell a job how to go on, and a plan goes on anyway.
      cause = error.what();
      const std::string name = input_name(file.path);
      if (const std::size_t end = cause.find(". ", cause.find(name) + name.size());
          end != cause.npos)
        cause.resize(end + 1);
    }
  }
  return cause;
}

std::optional<RowGroups> ParquetLayout::of(const InputFile& file) const {
  if (!file.is_parquet || !file.is_plain()) return std::nullopt;
  if (const auto footer = footers_.find(file.path); footer != footers_.end())
    return RowGroups(footer->second);
  if (assumed_size_ == 0) return std::nullopt;
  return RowGroups(file.size, assumed_size_);
}

std::uint64_t ParquetLayout::bytes_read_by(const Chunk& chunk) const {
  const std::optional<RowGroups> groups = of(*chunk.file);
  return groups ? groups->held_by(chunk).bytes : chunk.length;
}

bool ParquetLayout::is_empty(std::span<const Chunk> chunks) const {
  return std::ranges::all_of(chunks, [&](const Chunk& chunk) {
    const std::optional<RowGroups> groups = of(*chunk.file);
    return groups && groups->held_by(chunk).count == 0;
  });
}

std::uint64_t ParquetLayout::empty_maps(const Plan& plan) const {
  std::uint64_t empty = 0;
  for (const Plan::Series& series : plan.series()) {
    const std::span<const Chunk> chunks = plan.chunks(series);
    if (series.count == 1) {
      empty += is_empty(chunks) ? 1 : 0;
    } else if (const std::optional<RowGroups> groups = of(*chunks[0].file)) {
      for (const RowGroups::Share& share : groups->shares(chunks[0], series.count))
        empty += share.groups == 0 ? share.chunks : 0;
    }
  }
  return empty;
}

std::string ParquetLayout::describe_empty_maps(const Plan& plan) const {
  const std::uint64_t empty = empty_maps(plan);
  if (empty == 0)
    return has_parquet(plan) && describe_unknown(plan).empty() ? "No map is empty." : "";
  return fmt::format(
      "{} of {} {} empty, and {} nothing. A row group is read whole, by the map that holds its "
      "midpoint,\nand no midpoint lies in {}.",
      with_commas(empty), count_of(plan.maps(), "map"), empty == 1 ? "is" : "are",
      empty == 1 ? "reads" : "read", empty == 1 ? "its split" : "their splits");
}

std::string ParquetLayout::describe_unknown(const Plan& plan) const {
  const auto is_unknown = [&](const InputFile& file) { return file.is_parquet && !of(file); };
  const std::uint64_t count = std::ranges::count_if(plan.files(), is_unknown);
  if (count == 0) return "";
  return fmt::format(
      "The row groups of {}{} are unknown, so empty maps cannot be counted.\n"
      "Give their size, such as --row-group 128m.",
      input_name(std::ranges::find_if(plan.files(), is_unknown)->path),
      count > 1 ? " and " + count_of(count - 1, "other Parquet file") : "");
}

bool has_parquet(const Plan& plan) {
  return std::ranges::any_of(plan.files(), &InputFile::is_parquet);
}

}  // namespace splitmr
