// Hadoop asks each file's own file system for its block size. An object store has no blocks, so its
// connector answers from a key of its own, and dfs.blocksize has no effect there.
#pragma once

#include <array>

#include "engine/job/step.h"

namespace splitmr {

struct ObjectStore {
  std::string_view prefix;  // of its paths
  std::string_view name;
  std::string_view key;
  std::string_view usual_size;
};

inline constexpr auto object_stores = std::to_array<ObjectStore>({
    {"s3a://", "S3", "fs.s3a.block.size", "32m"},
    {"gs://", "Google Cloud Storage", "fs.gs.block.size", "64m"},
    {"abfs://", "Azure storage", "fs.azure.block.size", "256m"},
    {"abfss://", "Azure storage", "fs.azure.block.size", "256m"},
});

// If all files have one block size, this makes it `sizes.block`. If not, it sets that of each file
// in an object store. Returns a notice for each such store.
std::vector<std::string> set_block_sizes(const Step& step, Listing& listing, SplitOptions& sizes);

}  // namespace splitmr
