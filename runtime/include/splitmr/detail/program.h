// A job as the engine sees it: functions over bytes. splitmr::run() makes a Program of a job's
// struct, and a Streaming job is another.
#pragma once

#include <splitmr/detail/shuffled.h>
#include <splitmr/detail/totals.h>
#include <splitmr/error.h>
#include <splitmr/output.h>
#include <splitmr/record_reader.h>

#include <memory>

namespace splitmr {

struct JobResult;
struct JobSpec;
struct Step;

// The records of one map task, or of one slice of it.
class MapInput {
 public:
  virtual ~MapInput() = default;
  virtual bool next(Record& record) = 0;
  // Whether next_block() may be used in place of next().
  virtual bool has_blocks() const = 0;
  virtual bool next_block(LineBlock& block) = 0;
};

// What one thread's Mapper works with. The engine rewrites `task` for each task or slice.
struct MapContext {
  Task& task;
  Collector* collector = nullptr;  // the next stage before the shuffle, if there are reduces
  Output* part = nullptr;          // if there are none
  Totals* totals = nullptr;        // if values are folded
  bool may_fold = true;
  // If set, it is called with the size of each key before its value is folded.
  std::function<void(std::size_t)> before_fold;
};

// Runs one thread's map tasks, one after another.
class Mapper {
 public:
  virtual ~Mapper() = default;
  // Adds to MAP_OUTPUT_RECORDS and MAP_OUTPUT_BYTES.
  virtual void map(MapInput& input) = 0;
  // For a job that folds: moves the totals that it has kept to MapContext::totals.
  virtual void flush() {}
  // For the same: sends finished totals to the shuffle.
  virtual void send(std::span<const Totals::Entry> /*totals*/) {}
};

// A failure that another attempt at the task might not meet.
class AttemptFailed : public Error {
 public:
  using Error::Error;
};

// An attempt that was ended on purpose, before it passed on any output. As in Hadoop, it does not
// count towards the limit on attempts.
class AttemptKilled : public AttemptFailed {
 public:
  using AttemptFailed::AttemptFailed;
};

// What the engine may assume about a job, and so which shortcuts it may take.
struct ProgramTraits {
  bool can_slice_map = false;     // map keeps nothing from record to record
  bool can_slice_reduce = false;  // reduce keeps nothing from group to group
  bool maps_blocks = false;       // map takes many lines at once, and so never sees their offsets
  bool folds = false;
  bool combines = false;
  bool groups_by_prefix = false;  // a group may have several keys
  bool needs_input_order = true;  // among records with equal keys
  bool partitions_by_range = false;
  bool needs_whole_groups = true;  // if not, a part may end between records with equal keys
};

// Threads share one Program.
class Program {
 public:
  using Traits = ProgramTraits;

  virtual ~Program() = default;

  virtual Traits traits() const = 0;
  // Lets the job change the defaults of the step that will run it.
  virtual void configure(Step& /*step*/) const {}

  virtual std::unique_ptr<Mapper> make_mapper(const MapContext& context) const = 0;
  // Asked only if traits().folds.
  virtual FoldType fold_type() const { return {}; }
  // Called only if traits().combines, with sorted records of one map and one partition.
  virtual void combine(Task& /*task*/, SortedRecords& /*records*/, Collector& /*out*/) const {}
  // Adds to REDUCE_INPUT_GROUPS, REDUCE_INPUT_RECORDS and Task::shuffle_bytes.
  virtual void reduce(SortedRecords& records, Output& out) const = 0;

  // The start of `key` that all keys of its group share. `key` may be cut short.
  virtual std::string_view group_of(std::string_view key) const { return key; }
  // Whether these bytes are a key and a value of this job. --stream reduce checks its input so.
  virtual bool could_emit(const Shuffled& /*record*/) const { return true; }

  // Called before the first task; after each attempt that succeeds; and before the commit. A run
  // that fails requests `stop` in place of the last call.
  virtual void begin_tasks(const JobPlan& /*plan*/, const std::stop_token& /*stop*/) const {}
  virtual void end_attempt(const Task& /*task*/) const {}
  virtual void end_tasks() const {}
};

// Runs a job. Throws an Error if it fails, leaving no output.
JobResult run_program(std::shared_ptr<const Program> program, const JobSpec& spec);

}  // namespace splitmr
