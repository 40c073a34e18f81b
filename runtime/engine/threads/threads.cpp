#include "engine/threads/threads.h"

#include <splitmr/error.h>

#include <algorithm>
#include <cassert>
#include <exception>

#include "engine/threads/exit_guard.h"

namespace splitmr {
namespace {

constexpr std::uint64_t idle = ~std::uint64_t{0};

}  // namespace

Threads::Threads(unsigned count, const std::stop_token& outer)
    : scheduler_(count), running_(count, idle), pass_on_stop_(outer, [this] { request_stop(); }) {}

bool Threads::request_stop() {
  const std::lock_guard lock(stop_mutex_);
  return stop_.request_stop();
}

void Threads::for_each(std::uint64_t tasks, const Body& body) {
  std::exception_ptr failure;
  std::uint64_t next = 0;
  scheduler_.run(tasks, [&](unsigned worker) {
    std::unique_lock lock(mutex_);
    assert(running_[worker] == idle);
    const std::uint64_t index = running_[worker] = next++;
    lock.unlock();
    try {
      const ExitGuard guard([this] { request_stop(); });
      if (!stop_.stop_requested()) body(index, worker);
    } catch (...) {
      // Only the task that asks first gives the cause. The others failed because it did.
      if (request_stop()) failure = std::current_exception();
    }
    lock.lock();
    running_[worker] = idle;
    task_ended_.notify_all();
  });
  if (failure) std::rethrow_exception(failure);
  if (stop_.stop_requested()) throw Cancelled();
}

void Threads::wait_for_turn(std::uint64_t index) {
  std::unique_lock lock(mutex_);
  const auto is_oldest = [&] { return std::ranges::min(running_) >= index; };
  if (!task_ended_.wait(lock, stop(), is_oldest)) throw Cancelled();
}

}  // namespace splitmr
