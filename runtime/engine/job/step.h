// One step of a job, a map and a reduce, as a value. Options and Hadoop's keys are resolved into it
// once. To run a job several ways, as a sweep does, copy the Step and change the copy.
#pragma once

#include <splitmr/detail/program.h>
#include <splitmr/detail/selection.h>
#include <splitmr/spec.h>

#include "engine/commit/destination.h"

namespace splitmr {

// As the user asked. A 0 leaves the choice to the budget.
struct Resources {
  unsigned threads = 0;
  std::uint64_t memory = 0;
  std::uint64_t own_memory = 0;
  std::string temp_dir;
};

struct TaskId {
  Phase phase = Phase::map;  // or Phase::reduce
  std::uint64_t id = 0;

  bool operator==(const TaskId&) const = default;
};

struct Step {
  std::optional<std::size_t> index;        // from 0, if the job has several
  std::shared_ptr<const Program> program;  // null for a step that is only to be planned
  Program::Traits traits;

  std::vector<std::string> inputs;
  ListingOptions listing;
  std::shared_ptr<const InputFormat> format;
  std::shared_ptr<const Selection> selection;  // null if the job reads no fields
  bool has_own_format = false;
  LineOptions lines;  // what the format was made with, if it is not the job's own
  SplitOptions sizes;
  bool block_size_is_for_all = false;
  std::optional<std::uint64_t> maps;  // if set, planning works out the sizes

  std::function<void(const Counters&)> check_maps;  // may be null

  std::uint32_t reduces = 1;
  std::optional<std::uint64_t> top;
  Destination output;

  Resources resources;
  bool is_classic = false;
  bool is_rerun = false;  // by a check, a sweep or the laboratory, so it leaves no files behind

  // These defaults suit a job in C++. Program::configure() may change them.
  int map_attempts = 1;
  int reduce_attempts = 1;
  unsigned descriptors = 0;        // that a task opens, beside its input and its output
  bool has_slow_maps = false;      // each uses one thread, and is far slower than the engine
  bool is_streaming = false;       // it follows Hadoop Streaming: its settings, its part names
  bool omits_empty_parts = false;  // Hadoop's LazyOutputFormat
  bool has_json_text = false;      // its keys and values are JSON, so reports need not quote them

  Settings settings;                 // for the job to read, and for messages
  std::vector<std::string> notices;  // printable

  // Sets keys::min_split, keys::max_split or keys::block_size, here and in the settings.
  void set_size(std::string_view key, std::int64_t bytes);
  void drop_combiner();
  // A spill takes far less time than a slow map, such as Python's. So unless --memory is given,
  // such a job spills early, and its memory does not grow with its input.
  bool caps_sort_memory() const { return has_slow_maps && resources.memory == 0; }
  // "step 2" and then `after`; or nothing, if it is the job's only step.
  std::string name(std::string_view after = "") const;
  // Where the shuffle spills.
  std::string spill_folder() const;
};

// Throws a UsageError if the settings are wrong. It looks at no input.
Step make_step(std::shared_ptr<const Program> program, const JobSpec& spec);

}  // namespace splitmr
