#include "engine/job/budget.h"

#include <fmt/format.h>
#include <splitmr/detail/compress.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <bit>

namespace splitmr {
namespace {

constexpr std::uint64_t KiB = 1 << 10;
constexpr std::uint64_t MiB = 1 << 20;

constexpr std::uint64_t least_per_thread = 4 * MiB;
constexpr std::uint64_t small_buffers = 512 * KiB;  // for reading, spilling and the stack
// Larger ones gain nothing: they only miss the cache more.
constexpr std::uint64_t best_front_table = 4 * MiB;
constexpr std::uint64_t best_combiner_buffer = 96 * MiB;
constexpr std::uint64_t best_group_table = 16 * MiB;
constexpr std::uint64_t best_sort_buffer = 96 * MiB;

constexpr std::uint64_t batch_bytes = 256 * KiB;

// The program is allowed 32 MiB beyond the budget, of which its code needs about 10.
constexpr std::uint64_t allowance = 16 * MiB;
constexpr std::uint64_t allowance_for_pipes = 4 * MiB;
constexpr std::uint64_t parquet_module = 24 * MiB;  // its libraries' code and data

std::uint64_t plan_memory(const JobPlan& job) {
  const Plan& plan = job.splits;
  std::uint64_t bytes = 256 * job.reduces + job.settings.memory();
  for (const InputFile& file : plan.files()) bytes += memory_for_file(file.path);
  for (const SkippedFile& file : plan.skipped()) bytes += 2 * sizeof file + file.path.size() + 64;
  // Each file's figure covers one series of one chunk.
  std::uint64_t parts = 0;
  for (const Plan::Series& series : plan.series()) parts += 1 + series.chunk_count;
  bytes += 96 * (parts - std::min<std::uint64_t>(parts, 2 * plan.files().size()));
  if (std::ranges::any_of(plan.files(), &InputFile::is_parquet)) bytes += parquet_module;
  return bytes;
}

bool is_decoded(const InputFile& file) { return !file.is_plain() || file.is_parquet; }

std::uint64_t codec_memory(const JobPlan& plan) {
  std::uint64_t most = 0;
  for (const InputFile& file : plan.splits.files()) {
    if (!file.is_pipe && is_decoded(file)) most = std::max(most, file.decompressor_memory);
  }
  const std::uint64_t for_output = compressor_memory(plan.output.codec);
  return plan.reduces == 0 ? most + for_output : std::max(most, for_output);
}

// Any pipe may turn out to be compressed, and each is one thread's work.
std::uint64_t pipe_memory(const JobPlan& plan, std::uint64_t threads) {
  std::uint64_t all = 0;
  std::uint64_t most = 0;
  for (const InputFile& file : plan.splits.files()) {
    if (!file.is_pipe) continue;
    all += file.decompressor_memory;
    most = std::max(most, file.decompressor_memory);
  }
  return std::max(std::min(all, threads * most), allowance_for_pipes) - allowance_for_pipes;
}

std::uint64_t memory_of(const Resources& resources, const Machine& machine) {
  return resources.memory != 0 ? resources.memory : machine.memory / 4;
}

unsigned threads_wanted(const Resources& resources, const Machine& machine) {
  return resources.threads != 0 ? resources.threads : machine.cores;
}

// Each thread has an input, a part and spill files, and what the job's tasks open.
unsigned threads_for_descriptors(unsigned wanted, unsigned of_task, Machine& machine) {
  constexpr std::uint64_t others = 16;
  const std::uint64_t per_thread = 4 + of_task;
  machine.ask_for_descriptors(others + wanted * per_thread);
  return std::clamp<std::uint64_t>((std::max(machine.descriptors, others) - others) / per_thread, 1,
                                   wanted);
}

// What is taken off --memory before the rest is divided.
class SetAside {
 public:
  explicit SetAside(const JobPlan& plan)
      : for_plan_(plan_memory(plan)),
        for_codec_(codec_memory(plan)),
        for_one_pipe_(pipe_memory(plan, 1)),
        for_all_pipes_(pipe_memory(plan, max_threads)),
        for_job_(plan.resources.own_memory) {}

  std::uint64_t operator()(std::uint64_t threads) const {
    const std::uint64_t for_pipes = std::min(
        for_all_pipes_, threads * (for_one_pipe_ + allowance_for_pipes) - allowance_for_pipes);
    return std::max(for_plan_ + for_pipes + threads * for_job_, allowance) - allowance +
           threads * for_codec_;
  }

  const char* cause() const {
    const std::uint64_t all = (*this)(1);
    return all <= MiB              ? "this job"
           : for_codec_ >= all / 2 ? "this job's compression"
           : for_plan_ >= for_job_ ? "so many files, splits, reduces and settings"
                                   : "this job's own data";
  }

 private:
  std::uint64_t for_plan_, for_codec_, for_one_pipe_, for_all_pipes_, for_job_;
};

// For `threads` that share the totals, and each bring `memory`.
TotalsSizes size_totals(std::uint64_t memory, unsigned threads) {
  // What each thread has of its own is kept small where threads are many, since it adds up.
  const std::uint64_t front =
      std::min({memory / 4, best_front_table, std::max(16 * MiB / threads, MiB)});
  const std::uint64_t open_blocks =
      std::min({memory / 8, 8 * MiB, std::max(32 * MiB / threads, MiB)});
  const std::uint64_t shared = threads * (memory - front - open_blocks);
  const std::uint64_t buckets = std::bit_floor(
      std::clamp<std::uint64_t>(std::min(shared / (64 * KiB), open_blocks / (2 * KiB)), 1, 256));
  // To fold a bucket, a thread takes up to three times its size.
  return {.front_table = front,
          .buckets = buckets,
          .block = std::bit_floor(std::min(open_blocks / buckets, 32 * KiB)),
          .first_fold = 160 * KiB,
          .most = std::min(shared / (buckets + 4 * threads), 1024 * MiB)};
}

// Returns how much of each thread's `working` memory they take.
std::uint64_t size_tables(const JobPlan& plan, std::uint64_t working, Budget& budget) {
  const std::uint64_t for_tables = working / 16 * 9;
  if (plan.traits.folds) {
    budget.totals = size_totals(for_tables, plan.is_classic ? 1 : budget.threads);
    return for_tables;
  }
  // With several reduces, the range partitioner counts records, so it must see each.
  if (!plan.traits.partitions_by_range) {
    budget.group_table = std::min(for_tables / 5, best_group_table);
  } else if (plan.reduces == 1 && !plan.traits.needs_input_order) {
    // In a sort, only short lines such as "}" repeat often (sort-prose in bench/).
    budget.group_table = std::min(for_tables / 5, MiB);
    budget.longest_grouped_key = 32;
  }
  if (plan.traits.combines)
    budget.combiner_buffer = std::min(for_tables / 5 * 4, best_combiner_buffer);
  return budget.group_table + budget.combiner_buffer;
}

}  // namespace

ListingBudget listing_budget(const Resources& resources) {
  Machine machine = Machine::here();
  const std::uint64_t memory = memory_of(resources, machine);
  // Each thread may have a decompressor, to see a file's first bytes.
  const unsigned threads =
      std::clamp<std::uint64_t>(memory / (64 * MiB), 1, threads_wanted(resources, machine));
  return {memory + allowance, threads_for_descriptors(threads, 0, machine)};
}

Budget make_budget(const JobPlan& plan, Machine machine) {
  Budget budget{.memory = memory_of(plan.resources, machine)};
  const SetAside set_aside(plan);
  if (const std::uint64_t least = set_aside(1) + least_per_thread; budget.memory < least) {
    throw UsageError(
        fmt::format("{} of memory is too little for {}. Give it at least --memory {}m.",
                    byte_size(budget.memory), set_aside.cause(), (least + MiB - 1) / MiB));
  }
  budget.threads =
      threads_for_descriptors(threads_wanted(plan.resources, machine), plan.descriptors, machine);
  while (set_aside(budget.threads) + budget.threads * least_per_thread > budget.memory)
    --budget.threads;

  const std::uint64_t free = budget.memory - set_aside(budget.threads);
  const std::uint64_t share = free / budget.threads;
  ShuffleSizes& shuffle = budget.shuffle;
  budget.max_record = largest_record(budget.memory - set_aside(1));
  shuffle.large_record = largest_record(share / 4);
  // One program may be writing several pipes, and would stop if the reader of one waited its turn.
  if (std::ranges::count_if(plan.splits.files(), &InputFile::is_pipe) > 1) {
    budget.max_record = largest_record(share);
    shuffle.large_record = SIZE_MAX;
  }
  budget.read_buffer = 128 * KiB;
  budget.output_buffer = std::min(share / 32, 1000 * KiB);

  const bool has_batches = std::ranges::any_of(plan.splits.files(), is_decoded);
  const std::uint64_t for_batch = has_batches ? 2 * batch_bytes : 0;
  const std::uint64_t working = share / 8 * 5 - small_buffers - for_batch;
  const std::uint64_t for_tables = size_tables(plan, working, budget);
  shuffle.sort_buffer = std::min(working - for_tables, best_sort_buffer);
  shuffle.merge_buffers = std::min(working / 2, 32 * MiB);
  budget.output_queue = budget.threads * std::min(working / 2, 16 * MiB);

  const std::uint64_t for_threads =
      budget.threads * (for_tables + shuffle.sort_buffer + small_buffers + for_batch);
  const std::uint64_t for_runs =
      std::min(free / 16 * 11 - for_threads, free / 2) / (plan.top ? 2 : 1);
  shuffle.indexes = std::min(for_runs, free / 8) / 2;
  shuffle.runs_in_memory = for_runs - shuffle.indexes;
  if (plan.caps_sort_memory()) {
    shuffle.sort_buffer = std::min<std::uint64_t>(shuffle.sort_buffer, 16 * MiB);
    shuffle.runs_in_memory = std::min<std::uint64_t>(shuffle.runs_in_memory, 16 * MiB);
  }

  budget.slice_bytes = 2 * MiB;
  budget.batch_bytes = batch_bytes;
  budget.range_bytes = std::min(working / 4, 4 * MiB);
  shuffle.index_stride = 16 * KiB;
  // Each reduce searches every run for its share, so many reduces want few runs.
  shuffle.fan_in =
      std::clamp<std::uint64_t>(shuffle.merge_buffers / 32 / (plan.reduces + 1), 2, 512);
  return budget;
}

}  // namespace splitmr
