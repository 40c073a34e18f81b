#include "frontend/report/progress.h"

#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace splitmr {

void TaskMessages::logged(const Task& task, std::string_view message) {
  print_message(fmt::format("[{}] {}\n", task.name(), message));
}

Progress::Progress(bool wants_bar, bool prints_results, std::vector<std::string>* notices)
    : has_bar_(wants_bar && isatty(STDERR_FILENO) != 0),
      prints_results_(prints_results),
      notices_(notices) {}

void Progress::planned(const JobPlan& plan) {
  for (const std::string& notice : plan.notices)
    notices_ != nullptr ? notices_->push_back(notice) : print_notice(notice);
  has_pipe_ = std::ranges::any_of(plan.splits.files(), &InputFile::is_pipe);
  // The bar must be gone before the first result is printed.
  if (prints_results_ && (plan.reduces == 0 || has_pipe_)) has_bar_ = false;
}

void Progress::progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) {
  if (!has_bar_) return;
  done_ = bytes + (std::exchange(phase_, phase) == phase ? done_ : 0);
  if (prints_results_ && done_ >= total) {
    has_bar_ = false;
    return erase();
  }
  const auto now = std::chrono::steady_clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;
  is_drawn_ = true;

  const char* name = phase == Phase::map ? "map" : "reduce";
  if (total == 0 || (has_pipe_ && phase == Phase::map)) {
    return print_message(fmt::format("\r{:6} {}\033[K", name, byte_size(done_)));
  }
  const double part = std::min(1.0, static_cast<double>(done_) / static_cast<double>(total));
  print_message(fmt::format("\r{:6} [{:30}] {:3.0f}% of {}\033[K", name,
                            std::string(static_cast<std::size_t>(part * 30), '#'), part * 100,
                            byte_size(total)));
}

void Progress::logged(const Task& task, std::string_view message) {
  erase();
  TaskMessages::logged(task, message);
}

void Progress::erase() {
  if (std::exchange(is_drawn_, false)) print_message("\r\033[K");
}

}  // namespace splitmr
