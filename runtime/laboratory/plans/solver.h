// Splitting in reverse: from a number of maps to the settings that give it.
#pragma once

#include <splitmr/input_format.h>

#include <optional>

namespace splitmr {

struct Solution {
  std::uint64_t value = 1;  // a split size, or a number of lines per map
  // The counts that can be had on either side of the one wanted. Both are that one if it can.
  std::optional<std::uint64_t> fewer;
  std::optional<std::uint64_t> more;
  // False if there were too many sizes to try them all, as there may be when splits are packed.
  bool is_certain = true;

  // The nearest to `wanted`. A tie takes fewer.
  std::uint64_t maps(std::uint64_t wanted) const {
    return !more || (fewer && wanted - *fewer <= *more - wanted) ? fewer.value_or(0) : *more;
  }
};

// `options`, changed so that any planner's formula gives `size` for `total_bytes` of input.
SplitOptions with_split_size(SplitOptions options, std::uint64_t size, std::uint64_t total_bytes);

// Finds the split size whose count of maps is nearest to `wanted`, and leaves `plan` cut by it. Of
// the sizes that give that count, it takes the one nearest to an even share of the bytes.
Solution solve_split_size(Plan& plan, const InputFormat& format, std::uint64_t wanted);

// The same for the nline format, which counts lines and not bytes. It reads the files.
Solution solve_lines_per_map(const std::vector<InputFile>& files, const InputFormat& format,
                             std::uint64_t wanted);

}  // namespace splitmr
