#include "engine/shuffle/shuffle.h"

#include <chrono>
#include <utility>

#include "engine/shuffle/merger.h"

namespace splitmr {
namespace {

// A run takes whole pages.
std::uint64_t footprint(std::uint64_t size) { return size + 4096; }

// At worst, all the records are sorted as one range. The buffer's last
// huge page may be nearly empty.
std::uint64_t footprint(const SortBuffer& buffer) {
  return buffer.bytes() + buffer.records() * 2 * sizeof(SortEntry) +
         std::min<std::uint64_t>(8 * buffer.bytes(), 2 << 20);
}

std::size_t merge_cost(const Run& run) {
  return run.file == nullptr ? 0 : std::max<std::size_t>(RunCursor::buffer_needed(run), 16 << 10);
}

// The groups of neighbours to merge in one pass: none if one Merger can take all the runs, and no
// more runs than it takes for that to be so afterwards. They are shared out among the threads.
std::vector<std::span<Run>> plan_pass(std::span<Run> runs, const ShuffleSizes& sizes,
                                      unsigned threads) {
  const auto fits = [&](std::size_t count, std::size_t cost) {
    return count <= 2 || (count <= sizes.fan_in && cost <= sizes.merge_buffers);
  };
  std::size_t count = runs.size();
  std::size_t cost = 0;
  for (const Run& run : runs) cost += merge_cost(run);
  const std::size_t allowed =
      std::clamp<std::size_t>(count * sizes.merge_buffers / std::max<std::size_t>(cost, 1), 2,
                              std::max<std::size_t>(sizes.fan_in, 2));
  const std::size_t excess = count - std::min(count, allowed);
  const std::size_t shares = std::min<std::size_t>(threads, allowed);
  const std::size_t largest_group = std::max<std::size_t>((excess + shares - 1) / shares, 1) + 1;

  std::vector<std::span<Run>> groups;
  while (!fits(count, cost) && runs.size() >= 2) {
    std::size_t taken = 0;
    std::size_t taken_cost = 0;
    std::size_t merged_cost = 0;
    while (taken < std::min(runs.size(), largest_group) &&
           fits(taken + 1, taken_cost + merge_cost(runs[taken])) &&
           (taken < 2 || !fits(count - taken + 1, cost - taken_cost + merged_cost))) {
      merged_cost = std::max(merged_cost, merge_cost(runs[taken]));
      taken_cost += merge_cost(runs[taken++]);
    }
    groups.push_back(runs.first(taken));
    runs = runs.subspan(taken);
    count -= taken - 1;
    cost -= taken_cost - merged_cost;
  }
  return groups;
}

}  // namespace

Shuffle::Shuffle(const ShuffleSizes& sizes, std::uint32_t partitions, std::string folder,
                 Threads& threads, Listener listener)
    : sizes_(sizes),
      partition_bytes_(partition_bytes_for(partitions)),
      folder_(std::move(folder)),
      threads_(threads),
      listener_(std::move(listener)),
      spill_files_(threads.count()) {}

// `write` is given a RunWriter for `size` bytes, and returns how many values it added.
template <class Write>
Run Shuffle::make_run(std::uint64_t size, bool is_merge, unsigned worker, const Write& write) {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  const bool fits_in_memory = bytes_in_memory_ + footprint(size) <= sizes_.runs_in_memory;
  if (fits_in_memory) bytes_in_memory_ += footprint(size);
  const std::size_t stride = sizes_.index_stride;
  lock.unlock();

  SpillFile& spill = spill_files_[worker];
  if (!fits_in_memory && !spill.file.is_open()) spill.file = File::temporary(folder_);
  RunWriter writer = fits_in_memory ? RunWriter(size, stride) : RunWriter(spill, stride);
  const std::uint64_t values = write(writer);
  Run run = writer.finish();
  run.values = values;
  assert(run.size == size);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (listener_) listener_(run, is_merge, worker, time.count());
  return run;
}

bool Shuffle::try_keep(SortBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  is_unsorted_ &= bytes_in_memory_ + footprint(buffer) <= sizes_.runs_in_memory;
  if (!is_unsorted_) return false;
  bytes_in_memory_ += footprint(buffer);
  bytes_ += buffer.bytes();
  unsorted_.push_back(buffer.take_records());
  return true;
}

// Each thread's kept buffers came before its runs, so their runs go first.
void Shuffle::seal_unsorted() {
  std::vector<Run> sealed(unsorted_.size());
  threads_.for_each(sealed.size(), [&](std::uint64_t index, unsigned worker) {
    const std::uint64_t memory = footprint(unsorted_[index]);
    {
      SortBuffer buffer = std::move(unsorted_[index]);
      sealed[index] = seal(buffer, worker);
    }
    const std::lock_guard lock(mutex_);
    bytes_in_memory_ -= memory;
    bytes_ -= sealed[index].size;
  });
  unsorted_.clear();
  for (Run& run : sealed) publish(std::move(run));
  std::rotate(runs_.begin(), runs_.end() - std::ssize(sealed), runs_.end());
}

Run Shuffle::seal(SortBuffer& buffer, unsigned worker) {
  return make_run(buffer.bytes(), false, worker, [&](RunWriter& writer) {
    const std::span<const SortEntry> entries = buffer.sort();
    const std::size_t usual_size = buffer.bytes() / entries.size();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const char* const ahead = entries[std::min(i + 16, entries.size() - 1)].record;
      __builtin_prefetch(ahead);
      __builtin_prefetch(ahead + usual_size / 2);
      __builtin_prefetch(ahead + usual_size);
      writer.add(read_stored(entries[i].record));
    }
    const std::uint64_t values = buffer.values();
    buffer.clear();
    return values;
  });
}

void Shuffle::publish(Run run) {
  const std::lock_guard lock(mutex_);
  bytes_ += run.size;
  index_entries_ += run.index.size();
  for (const IndexEntry& entry : run.index) index_memory_ += entry.memory();
  runs_.push_back(std::move(run));
  if (index_memory_ > sizes_.indexes && index_entries_ > 2 * runs_.size()) thin_indexes();
}

void Shuffle::receive(const RunShape& shape, const std::function<std::string_view()>& next_bytes) {
  Run run = make_run(shape.size, false, 0, [&](RunWriter& writer) {
    for (std::uint64_t received = 0; received < shape.size;) {
      const std::string_view bytes = next_bytes();
      writer.add_bytes(bytes);
      received += bytes.size();
    }
    return shape.records;
  });
  run.records = shape.records;
  run.largest_record = shape.largest_record;
  publish(std::move(run));
}

// Keeps memory flat however large the input is, at the price of longer searches.
void Shuffle::thin_indexes() {
  sizes_.index_stride *= 2;
  index_entries_ = index_memory_ = 0;
  for (Run& run : runs_) {
    std::vector<IndexEntry> thinner((run.index.size() + 1) / 2);
    for (std::size_t i = 0; i < thinner.size(); ++i) {
      thinner[i] = std::move(run.index[2 * i]);
      index_memory_ += thinner[i].memory();
    }
    run.index = std::move(thinner);
    index_entries_ += run.index.size();
  }
}

void Shuffle::release(Run run) {
  if (run.file != nullptr) return run.file->discard(run.file_offset, run.size);
  run.memory = Pages();
  const std::lock_guard lock(mutex_);
  bytes_in_memory_ -= footprint(run.size);
}

void Shuffle::wait_for_memory(std::span<const RunSegment> segments, std::uint64_t index) const {
  const auto is_large = [&](const RunSegment& segment) {
    return segment.run->largest_record > sizes_.large_record &&
           largest_record_in(segment) > sizes_.large_record;
  };
  if (std::ranges::any_of(segments, is_large)) threads_.wait_for_turn(index);
}

void Shuffle::merge_passes() {
  if (is_unsorted_) return;
  seal_unsorted();
  for (std::vector<std::span<Run>> groups;
       !(groups = plan_pass(runs_, sizes_, threads_.count())).empty();) {
    threads_.for_each(groups.size(), [&](std::uint64_t index, unsigned worker) {
      groups[index].front() = merge(groups[index], index, worker);
    });
    std::erase_if(runs_, [](const Run& run) { return run.size == 0; });
  }
}

Run Shuffle::merge(std::span<Run> runs, std::uint64_t index, unsigned worker) {
  const std::vector<RunSegment> segments = segments_of(runs);
  wait_for_memory(segments, index);
  std::uint64_t size = 0;
  for (const Run& run : runs) size += run.size;
  return make_run(size, true, worker, [&](RunWriter& writer) {
    Merger merger(segments, sizes_.merge_buffers, 0, threads_.stop());
    while (const StoredRecord* record = merger.next_stored()) writer.add(*record);
    std::uint64_t values = 0;
    for (Run& run : runs) {
      values += run.values;
      release(std::exchange(run, {}));
    }
    return values;
  });
}

}  // namespace splitmr
