// What a running task knows of itself: Hadoop's context.
#pragma once

#include <splitmr/detail/observer.h>
#include <splitmr/error.h>
#include <splitmr/plan.h>
#include <splitmr/settings.h>

#include <functional>
#include <optional>
#include <stop_token>

namespace splitmr {

class SideFolder;

struct Task {
  Phase phase = Phase::map;  // or Phase::reduce
  std::uint64_t id = 0;      // the number of its part. Hadoop numbers maps longest split first.
  int attempt = 0;

  // For a map: its split, that split's place in the plan, and the chunk that it is reading.
  Split split;
  std::uint64_t split_index = 0;
  const Chunk* chunk = nullptr;

  const Settings* job_settings = nullptr;
  std::uint32_t reduces = 1;
  Counters counters;
  std::stop_token stop;  // requested when the job is cancelled, or another task has failed

  // The rest of the data is for the engine.
  const JobPlan* job = nullptr;
  bool shares_totals = false;         // of a fold, with other tasks
  bool is_replayed = false;           // so a Streaming job shows all that its commands print
  std::uint64_t input_bytes = 0;      // of its split, or of a reduce's sorted records
  SideFolder* side_folder = nullptr;  // for files that this attempt adds to OUTPUT
  // A record over large_record bytes needs reserve(). One over max_record fails the job.
  std::size_t large_record = SIZE_MAX;
  std::size_t max_record = SIZE_MAX;
  std::function<void()> wait_for_memory;
  Observer* observer = nullptr;
  unsigned shown_stages = 0;        // a bit for each Stage whose records the observer wants
  std::string_view group;           // the bytes of the key that is being reduced
  HotKeys hot_keys;                 // of a reduce
  std::uint64_t shuffle_bytes = 0;  // of the records that a reduce has read, as Writables
  std::string culprit;  // for a failure's message: what the job's code was given, printable

  bool is_map() const { return phase == Phase::map; }
  const Settings& settings() const { return *job_settings; }
  // The file that a map is reading.
  std::string_view path() const {
    return chunk != nullptr ? chunk->file->path : std::string_view();
  }

  // Which INPUT led to that file, from 0. Throws under Hadoop, where a map is not told.
  std::size_t input() const;

  // "map 3", or "step 2, map 3"
  std::string name() const;
  // "map 3 (logs/a, bytes 0 to 4,096)", printable.
  std::string description() const;

  // Call if hot_keys.would_take(values).
  void note_hot_key(std::string_view text, std::int64_t values);
  // These set `culprit`.
  void blame_record(std::optional<std::uint64_t> offset, std::string_view text);
  void blame_key(std::string_view text);

  bool shows(Stage stage) const { return (shown_stages >> static_cast<int>(stage) & 1) != 0; }
  // Call only if shows(record.stage).
  void show(const StageRecord& record);
  // Throws Cancelled if a stop is requested.
  void check_stop() const;
  // Waits until this task may hold a large record. Throws if the budget does not allow its size.
  void reserve(std::size_t bytes) const;
};

// What a job's functions can reach through their `out`.
class TaskHandle {
 public:
  explicit TaskHandle(Task& task) : task_(&task) {}

  Task& task() const { return *task_; }

  // `++out.counter("BAD_LINES")`. The reference lasts for the call that took it.
  std::int64_t& counter(std::string_view name) const { return counter("JOB", name); }
  std::int64_t& counter(std::string_view group, std::string_view name) const {
    return task_->counters.own(group, name);
  }

 private:
  Task* task_;
};

}  // namespace splitmr
