// Ctrl-C as a stop request.
#pragma once

#include <csignal>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

namespace splitmr {

// While this lives, SIGINT, SIGTERM, SIGHUP and SIGQUIT request a stop. Once the stop's callbacks
// have cleaned up, the signal ends the process as it would have, even if a task is stuck. A process
// may have one at a time.
class StopOnSignal {
 public:
  StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::stop_source stop_;
  std::vector<std::pair<int, struct sigaction>> replaced_;
  std::thread watcher_;
};

}  // namespace splitmr
