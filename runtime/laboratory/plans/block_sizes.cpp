#include "laboratory/plans/block_sizes.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

namespace splitmr {

std::vector<std::string> set_block_sizes(const Step& step, Listing& listing, SplitOptions& sizes) {
  std::vector<std::string> notices;
  if (step.block_size_is_for_all || sizes.planner == Planner::spark) return notices;
  for (const ObjectStore& store : object_stores) {
    const auto is_there = [&](const InputFile& file) {
      return listing.is_on_s3 ? store.name == "S3" : file.path.starts_with(store.prefix);
    };
    if (std::ranges::none_of(listing.files, is_there)) continue;
    const std::string text = step.settings.text(store.key, store.usual_size);
    const std::int64_t size = parse_size(text, store.key);
    if (size < 1)
      throw UsageError(fmt::format("{} is {}. Give a size such as 64m.", store.key, size));
    notices.push_back(fmt::format("{} has no blocks, so the block size there is {}, from {}.",
                                  store.name, byte_size(size), store.key));
    if (std::ranges::all_of(listing.files, is_there)) {
      sizes.block = size;
      break;
    }
    for (InputFile& file : listing.files) {
      if (is_there(file)) file.block_size = size;
    }
  }
  return notices;
}

}  // namespace splitmr
