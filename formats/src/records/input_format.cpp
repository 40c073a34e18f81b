#include <splitmr/input_format.h>

#include "splits/spark_splits.h"

namespace splitmr {

Slicing InputFormat::slicing(const Chunk& chunk, std::uint64_t bytes,
                             bool /*needs_offsets*/) const {
  if (!can_split(*chunk.file) || chunk.file->codec != Codec::none) return {1, can_batch()};
  return {std::max<std::uint64_t>(chunk.length / bytes, 1)};
}

void InputFormat::add_splits(Plan& plan) const {
  if (plan.options().planner == Planner::spark) return add_spark_splits(*this, plan);
  for (const InputFile& file : plan.files()) {
    const std::uint64_t size = plan.split_size(file);
    const bool is_cut = can_split(file) && !plan.options().no_split;
    const std::uint64_t whole = is_cut ? count_splits(file.size, size) - 1 : 0;
    plan.add({&file, 0, size}, whole);
    plan.add({&file, whole * size, file.size - whole * size});
  }
}

Plan make_plan(Listing listing, const InputFormat& format, const SplitOptions& options) {
  Plan plan(std::move(listing), options);
  format.add_splits(plan);
  return plan;
}

}  // namespace splitmr
