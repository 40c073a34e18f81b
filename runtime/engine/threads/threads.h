// A job's threads: loops that run on all of them, and the one way in which those fail or stop.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <stop_token>
#include <vector>

#include "engine/threads/scheduler.h"

namespace splitmr {

class Threads {
 public:
  // `worker` is below count(), and no two calls that run at once share one.
  using Body = std::function<void(std::uint64_t index, unsigned worker)>;

  // A request on `outer` stops them too.
  explicit Threads(unsigned count, const std::stop_token& outer = {});

  unsigned count() const { return static_cast<unsigned>(running_.size()); }

  // Runs `body` for each index below `tasks`. They start in order, so one may wait for an earlier
  // one. The first exception stops the others, and is thrown from here.
  void for_each(std::uint64_t tasks, const Body& body);

  // Waits until no task before `index` is running. The budget has memory for only one very large
  // record, so a task calls this before it loads one. The oldest task never waits, so there is no
  // deadlock.
  void wait_for_turn(std::uint64_t index);

  std::stop_token stop() const { return stop_.get_token(); }
  // Returns once the callbacks on stop() have run. True for the first caller.
  bool request_stop();

 private:
  Scheduler scheduler_;
  std::mutex mutex_;
  std::condition_variable_any task_ended_;
  std::vector<std::uint64_t> running_;  // each worker's index
  std::mutex stop_mutex_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> pass_on_stop_;
};

}  // namespace splitmr
