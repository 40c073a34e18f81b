// Passes each Observer call on to all of a run's observers, one call at a time.
#pragma once

#include <splitmr/detail/observer.h>

#include <mutex>
#include <vector>

namespace splitmr {

class Observers final : public Observer {
 public:
  explicit Observers(std::vector<Observer*> all) : all_(std::move(all)) {}

  void planned(const JobPlan& plan) override { call(&Observer::planned, plan); }
  void progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) override {
    call(&Observer::progressed, phase, bytes, total);
  }
  void worked(const Work& work) override { call(&Observer::worked, work); }
  void failed(const Work& work) override { call(&Observer::failed, work); }
  void logged(const Task& task, std::string_view message) override {
    call(&Observer::logged, task, message);
  }
  bool wants_records(const Task& task) override { return call(&Observer::wants_records, task); }
  bool saw(const Task& task, const StageRecord& record) override {
    return call(&Observer::saw, task, record);
  }

 private:
  // Returns whether any observer answered yes.
  template <class Result, class... Parameters>
  bool call(Result (Observer::*function)(Parameters...), const auto&... arguments) {
    bool answer = false;
    if (all_.empty()) return answer;
    const std::lock_guard lock(mutex_);
    for (Observer* observer : all_) {
      if constexpr (std::is_void_v<Result>) {
        (observer->*function)(arguments...);
      } else {
        answer |= (observer->*function)(arguments...);
      }
    }
    return answer;
  }

  std::vector<Observer*> all_;
  std::mutex mutex_;
};

}  // namespace splitmr
