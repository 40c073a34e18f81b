#include "engine/threads/scheduler.h"

#include <atomic>

#if defined(SPLITMR_PLAIN_THREADS)
#include <thread>
#include <vector>
#else
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>
#endif

namespace splitmr {

#if defined(SPLITMR_PLAIN_THREADS)

// ThreadSanitizer cannot see the synchronisation inside Debian's TBB, so its builds use this twin.
class Scheduler::Pool {
 public:
  explicit Pool(unsigned count) : count_(count) {}

  void run(std::uint64_t count, const Body& body) const {
    std::atomic<std::uint64_t> next = 0;
    std::vector<std::jthread> threads;
    for (unsigned worker = 0; worker < count_; ++worker) {
      threads.emplace_back([&, worker] {
        while (next++ < count) body(worker);
      });
    }
  }

 private:
  unsigned count_;
};

#else

class Scheduler::Pool {
 public:
  explicit Pool(unsigned count) : arena_(static_cast<int>(count)) {
    // An arena alone never gets more threads than there are cores.
    if (static_cast<int>(count) > tbb::info::default_concurrency()) {
      more_threads_.emplace(tbb::global_control::max_allowed_parallelism, count);
    }
  }

  void run(std::uint64_t count, const Body& body) {
    const auto task = [&](std::uint64_t /*any*/) {
      // If a job uses TBB itself, its waits must not pick up another of these tasks.
      tbb::this_task_arena::isolate([&] { body(tbb::this_task_arena::current_thread_index()); });
    };
    arena_.execute(
        [&] { tbb::parallel_for(std::uint64_t{0}, count, task, tbb::simple_partitioner()); });
  }

 private:
  std::optional<tbb::global_control> more_threads_;
  tbb::task_arena arena_;
};

#endif

Scheduler::Scheduler(unsigned threads) : count_(threads) {}

Scheduler::~Scheduler() = default;

void Scheduler::run(std::uint64_t count, const Body& body) {
  if (count_ == 1 || count <= 1) {
    for (std::uint64_t index = 0; index < count; ++index) body(0);
    return;
  }
  if (!pool_) pool_ = std::make_unique<Pool>(count_);
  pool_->run(count, body);
}

}  // namespace splitmr
