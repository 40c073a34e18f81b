// The ways of seeing a run that a command asked for: --explain, --keep and --report.
#pragma once

#include <deque>
#include <optional>

#include "frontend/command/command.h"
#include "frontend/report/keeper.h"
#include "frontend/report/reporter.h"
#include "laboratory/report/samples.h"

namespace splitmr {

class Views {
 public:
  Views(const Command& command, std::stop_token stop);

  // Adds observers to `control`, for each step. A run that asked for no view gets none, and pays
  // nothing.
  void watch(Step& step, RunControl& control);
  void finish_step(const JobResult& result);
  void finish();
  void fail(const Error& error);

 private:
  const Command& command_;
  std::stop_token stop_;
  std::deque<Reporter> reporters_;
  std::optional<Keeper> keeper_;
  std::optional<Samples> samples_;
};

}  // namespace splitmr
