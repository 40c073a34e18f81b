// Watching a run. The progress bar, --explain, --keep and --report are all Observers.
#pragma once

#include <splitmr/counters.h>

#include <cstdint>
#include <string_view>

namespace splitmr {

struct JobPlan;
struct Task;

// A spill is a sort whose run goes to disk.
enum class Phase { map, sort, spill, merge, reduce, commit };

// One slice, batch or key range of a task. Its place is a number in the order of the output.
struct Piece {
  std::uint64_t part = 0;
  std::uint64_t place = 0;
  std::uint64_t next_place = 1;  // of the piece that follows it
  bool starts_part = true;
  bool ends_part = true;
};

// One interval of one thread's time: a task, or the slice or key range of one that it helped with.
struct Work {
  Phase phase = Phase::map;
  std::uint64_t task = 0;  // for Phase::map and Phase::reduce
  unsigned thread = 0;
  double start = 0;  // seconds since the job began
  double end = 0;
  std::uint64_t bytes = 0;             // of input for a map, of sorted runs otherwise
  const Counters* counters = nullptr;  // what it added, for Phase::map and Phase::reduce
  std::uint64_t split_index = 0;       // for Phase::map: its split's place in the plan
  Piece piece;  // for Phase::map and Phase::reduce: which piece of the task it was
};

enum class Stage { map_input, map_output, combine_output, reduce_input, output };

// A record as text. At Stage::output, `key` is the whole line, and `value` its first integer if the
// job gave it as one.
struct StageRecord {
  Stage stage = Stage::map_input;
  std::string_view key;
  std::string_view value;
  std::uint32_t partition = 0;  // at map_output and combine_output, if there are reduces
  bool starts_group = false;    // at reduce_input
  std::string_view group;  // at map_output: the key's group as users know it, if that is not `key`
};

// Calls come from any thread, but one at a time. An exception fails the job.
class Observer {
 public:
  virtual ~Observer() = default;

  // Once, before any work. `plan` lasts as long as the job's result.
  virtual void planned(const JobPlan& /*plan*/) {}
  // `bytes` more of `total` are done, in Phase::map or Phase::reduce. A total of 0 is unknown.
  virtual void progressed(Phase /*phase*/, std::uint64_t /*bytes*/, std::uint64_t /*total*/) {}
  virtual void worked(const Work& /*work*/) {}
  // The same for an attempt at a task that failed, whether or not it is tried again.
  virtual void failed(const Work& /*work*/) {}
  // Something that a task has to tell the user, such as a line of its child's stderr. Printable.
  virtual void logged(const Task& /*task*/, std::string_view /*message*/) {}

  // Asked as each attempt at a task starts. Records are whole and in order only if
  // JobSpec::classic.
  virtual bool wants_records(const Task& /*task*/) { return false; }
  // Returns whether it wants more records of this stage from this task.
  virtual bool saw(const Task& /*task*/, const StageRecord& /*record*/) { return false; }
};

}  // namespace splitmr
