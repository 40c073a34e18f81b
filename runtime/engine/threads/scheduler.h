// The seam between splitmr and oneTBB.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace splitmr {

class Scheduler {
 public:
  // `worker` is below the number of threads, and no two calls that run at once share one.
  using Body = std::function<void(unsigned worker)>;

  explicit Scheduler(unsigned threads);
  ~Scheduler();

  // Runs `body` as `count` tasks. It must not throw.
  void run(std::uint64_t count, const Body& body);

 private:
  class Pool;

  unsigned count_;
  std::unique_ptr<Pool> pool_;  // A job that is one task long starts none.
};

}  // namespace splitmr
