// Each file's cuts, and what decided them. The terminal, the report and the live page all draw
// this.
#pragma once

#include <splitmr/detail/json.h>

#include <map>

#include "engine/job/job_plan.h"
#include "laboratory/plans/parquet_layout.h"

namespace splitmr {

struct FileCuts {
  struct Piece {
    std::uint64_t split = 0;
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    bool is_empty = false;  // its map holds no row group, in this chunk or any other
  };

  const InputFile* file = nullptr;
  std::uint64_t chunks = 0;
  std::vector<Piece> pieces;  // in the order of the file; none if there are too many to draw

  std::string kind;  // shared by files, which are tallied by it
  std::string detail;
  bool is_whole = false;   // since it cannot be split
  std::uint64_t slop = 0;  // bytes by which the last split passes the split size

  std::optional<RowGroups> row_groups;
  std::string row_group_detail;  // "3 row groups, of up to 128 MiB"
};

struct PlanView {
  struct Tally {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::uint64_t chunks = 0;
  };

  // It has the largest files, in the plan's order if those are all.
  PlanView(const JobPlan& job, const ParquetLayout& layout, std::size_t most_files,
           std::uint64_t most_pieces);

  std::vector<FileCuts> files;
  std::map<std::string, Tally> by_kind;  // of all files
  std::string_view unit;                 // "map", or "chunk" where splits are packed
};

// Adds "maps", "empty_maps", "why_empty", "split_size", "rule", "verdict", "unit", "kinds" and
// "files".
void add_plan(JsonWriter& json, const JobPlan& job, const ParquetLayout& layout,
              std::size_t most_files);

}  // namespace splitmr
