// What a job shows on standard error while it runs: notices, its tasks' messages, and a bar.
#pragma once

#include <chrono>

#include "engine/job/job_plan.h"

namespace splitmr {

// Prints what tasks say, as "[map 3] MESSAGE".
struct TaskMessages : Observer {
  void logged(const Task& task, std::string_view message) override;
};

class Progress final : public TaskMessages {
 public:
  // The bar is drawn only on a terminal, and only once the job has taken a noticeable time.
  // The plan's notices are added to `notices`. If that is null, they are printed at once.
  Progress(bool wants_bar, bool prints_results, std::vector<std::string>* notices = nullptr);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { erase(); }

  void planned(const JobPlan& plan) override;
  void progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) override;
  void logged(const Task& task, std::string_view message) override;

 private:
  void erase();

  bool has_bar_;
  bool prints_results_;
  std::vector<std::string>* notices_;
  bool has_pipe_ = false;
  bool is_drawn_ = false;
  Phase phase_ = Phase::map;
  std::uint64_t done_ = 0;
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace splitmr
