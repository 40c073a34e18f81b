// What the driver tells a task, and what a task reports.
#pragma once

#include <splitmr/listing.h>
#include <splitmr/main.h>

#include <tuple>

namespace splitmr {

inline auto fields_of(InputFile& f) {
  return std::tie(f.path, f.size, f.codec, f.encoding, f.is_binary, f.is_cut_at_nuls,
                  f.lacks_suffix, f.decompressor_memory, f.times.modified, f.samples, f.input,
                  f.input_name_start, f.is_parquet, f.is_archive, f.member);
}

namespace spark {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// The same for every task of a stage. A task builds its Program from `arguments`, but takes the
// settings and the files that those name as the driver has resolved them.
struct Job {
  Arguments arguments;
  std::string folder;                  // the driver's current one, unless the task is in it too
  std::vector<std::string> variables;  // NAME=VALUE
  std::vector<Pairs> settings;         // for each step that has options of its own
  Pairs paths;  // ResolvedFiles::paths, with the places of the copies within the bundle
  Pairs texts;  // ResolvedFiles::texts

  std::size_t step = 0;
  std::uint64_t maps = 0;
  std::uint64_t samples = 0;      // if not 0, each map is only to find so many typical keys
  std::vector<std::string> cuts;  // under a range partitioner: the first key of reduces 1 and up
  std::string shared_folder;      // in which each attempt leaves a folder of its output
  std::string output;             // the job's own output, for those folders to join
  Codec codec = Codec::none;
  std::string header;  // It may depend on all the input files, which only the driver has seen.

  friend auto fields_of(Job& j) {
    return std::tie(j.arguments, j.folder, j.variables, j.settings, j.paths, j.texts, j.step,
                    j.maps, j.samples, j.cuts, j.shared_folder, j.output, j.codec, j.header);
  }
};

// Task.java adds this.
struct Attempt {
  std::string splits;  // a Message of OrderedSplits; empty for a reduce
  std::uint32_t partition = 0;
  int number = 0;
  std::uint64_t id = 0;      // which no other attempt of the job has
  std::uint64_t memory = 0;  // for all of the executor's tasks; 0 under a local master
  std::uint64_t slots = 1;   // how many those are
  std::string scratch;       // a folder on the executor's own disk
  std::string bundle;

  friend auto fields_of(Attempt& a) {
    return std::tie(a.splits, a.partition, a.number, a.id, a.memory, a.slots, a.scratch, a.bundle);
  }
};

struct OrderedChunk {
  InputFile file;
  std::optional<InputFile> archive;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  bool is_first = false;

  friend auto fields_of(OrderedChunk& c) {
    return std::tie(c.file, c.archive, c.start, c.length, c.is_first);
  }
};

struct OrderedSplit {
  std::uint64_t task = 0;
  std::uint64_t place = 0;
  std::uint64_t part_number = 0;
  std::vector<OrderedChunk> chunks;

  friend auto fields_of(OrderedSplit& s) {
    return std::tie(s.task, s.place, s.part_number, s.chunks);
  }
};

// A counter and its value, or a sampled key and how many records it stands for.
using Amount = std::pair<std::string, std::int64_t>;

struct Report {
  bool is_reduce = false;
  std::uint32_t partition = 0;
  int failed_attempts = 0;
  std::vector<Amount> counters;
  std::uint64_t shuffle_bytes = 0;         // of a reduce
  std::uint64_t shuffle_stored_bytes = 0;  // of a map
  std::vector<Amount> samples;
  std::string folder;              // of its output, if it has any
  std::vector<std::string> parts;  // their names

  friend auto fields_of(Report& r) {
    return std::tie(r.is_reduce, r.partition, r.failed_attempts, r.counters, r.shuffle_bytes,
                    r.shuffle_stored_bytes, r.samples, r.folder, r.parts);
  }
};

}  // namespace spark
}  // namespace splitmr
