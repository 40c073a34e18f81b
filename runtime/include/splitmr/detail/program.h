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
  Collector* shuffle = nullptr;  // if there are reduces
  Output* part = nullptr;        // if there are none
  Totals* totals = nullptr;      // if values are folded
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

// Threads share one Program.
class Program {
 public:
  struct Traits {
    bool can_slice_map = false;     // map keeps nothing from record to record
    bool can_slice_reduce = false;  // reduce keeps nothing from group to group
    bool maps_blocks = false;       // so it cannot tell a record's offset
    bool folds = false;
    bool combines = false;
    bool groups_by_prefix = false;  // so a group may have several keys
    bool needs_input_order = true;  // among records with equal keys
    bool partitions_by_range = false;
    bool needs_whole_groups = true;  // else a range may end inside a run of equal keys
    bool omits_empty_parts = false;
    bool has_mapred_names = false;   // its parts are part-NNNNN, with no -r or -m
    bool can_retry = false;          // a task may fail by chance, and throws AttemptFailed
    bool reads_stream_keys = false;  // it obeys the settings that only Streaming has
    bool needs_header = false;       // as each map's first record, under csv
    bool is_interpreted = false;   // its maps are far slower than the engine, and one thread's each
    bool quotes_its_text = false;  // in keys and values, as JSON does
    unsigned descriptors = 0;      // that a task opens, beside its input and output
  };

  virtual ~Program() = default;

  virtual Traits traits() const = 0;
  virtual std::unique_ptr<Mapper> make_mapper(const MapContext& context) const = 0;
  // If traits().folds.
  virtual FoldType fold_type() const { return {}; }
  // If traits().combines: given part of one map's output for one partition, sorted. It may change
  // keys.
  virtual void combine(Task& /*task*/, SortedRecords& /*records*/, Collector& /*out*/) const {}
  // Adds to REDUCE_INPUT_GROUPS and REDUCE_INPUT_RECORDS.
  virtual void reduce(SortedRecords& records, Output& out) const = 0;
  // The start of `key` that all keys of its group share. `key` may be cut short.
  virtual std::string_view group_of(std::string_view key) const { return key; }
  // Whether these bytes are a key and a value of this job. Only --stream reduce has cause to ask.
  virtual bool could_emit(const Shuffled& /*record*/) const { return true; }
  // Called before the first task.
  virtual void begin_tasks(const JobPlan& /*plan*/, const std::stop_token& /*stop*/) const {}
  // Called after each attempt at a task that succeeds.
  virtual void end_attempt(const Task& /*task*/) const {}
  // Called after the last task, before the commit. A run that fails requests Task::stop instead.
  virtual void end_tasks() const {}
};

// Runs a job. Throws an Error if it fails, leaving no output.
JobResult run_program(std::shared_ptr<const Program> program, const JobSpec& spec);

}  // namespace splitmr
