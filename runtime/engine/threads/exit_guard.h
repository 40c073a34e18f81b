// A job's code that calls exit(0) would end the program with no output, and a status of success.
#pragma once

#include <functional>

namespace splitmr {

// While this lives, exit() on its thread calls `clean_up`, says why, and gives the status 1.
class ExitGuard {
 public:
  explicit ExitGuard(std::function<void()> clean_up);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

 private:
  static void at_exit();

  std::function<void()> clean_up_;
  const ExitGuard* outer_;
};

}  // namespace splitmr
