#include "engine/threads/exit_guard.h"

#include <splitmr/detail/console.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace splitmr {
namespace {

thread_local const ExitGuard* innermost = nullptr;
const pid_t program = getpid();  // A process that a job forks may exit as it likes.

}  // namespace

ExitGuard::ExitGuard(std::function<void()> clean_up)
    : clean_up_(std::move(clean_up)), outer_(std::exchange(innermost, this)) {
  // A handler runs only once, and several threads' tasks may call exit() together.
  [[maybe_unused]] thread_local const int once = std::atexit(at_exit) + std::at_quick_exit(at_exit);
}

ExitGuard::~ExitGuard() { innermost = outer_; }

void ExitGuard::at_exit() {
  if (innermost == nullptr || getpid() != program) return;
  innermost->clean_up_();
  print_notice("the job called exit() in a task, so it has no output. Return, or throw to fail.");
  _exit(1);
}

}  // namespace splitmr
