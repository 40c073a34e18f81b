// Parquet's row groups. A file is split by its bytes, as any other is, and a split then reads the
// row groups whose midpoints it holds. So a split that is smaller than a row group may read
// nothing.
#pragma once

#include <cstdint>
#include <vector>

namespace splitmr {

struct InputFile;

struct RowGroup {
  std::uint64_t start = 0;   // of its first column's first page
  std::uint64_t length = 0;  // of all its columns, as they are stored
  std::uint64_t rows = 0;

  std::uint64_t midpoint() const { return start + length / 2; }
};

// From the file's footer. Each midpoint lies inside the file. Throws an Error if the footer is
// damaged, or if this build cannot read Parquet.
std::vector<RowGroup> read_row_groups(const InputFile& file);

}  // namespace splitmr
