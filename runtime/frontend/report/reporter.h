// --report: gathers the facts of one step for the page.
#pragma once

#include <optional>
#include <set>

#include "frontend/command/command.h"
#include "laboratory/report/timeline.h"

namespace splitmr {

class Reporter final : public Observer {
 public:
  explicit Reporter(const Command& command) : command_(command) {}

  void planned(const JobPlan& plan) override;
  void progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) override;
  void worked(const Work& work) override;
  void failed(const Work& work) override;
  bool wants_records(const Task& task) override;
  bool saw(const Task& task, const StageRecord& record) override;

  bool has_begun() const { return timeline_ && result.seconds > 0; }
  void write(JsonWriter& json) const;

  // Until the step has ended, it holds what is known so far.
  JobResult result;
  std::string failure;  // "map 3", if it ended so

 private:
  struct Load {
    std::uint64_t task = 0;
    std::int64_t records = 0;
  };

  static void add_loads(JsonWriter& json, std::string_view name, const std::vector<Load>& loads);
  void add_keys(JsonWriter& json) const;

  const Command& command_;
  std::optional<Timeline> timeline_;
  std::uint64_t bytes_read_ = 0;
  std::vector<Load> maps_;  // in the order of their splits; empty if they are too many
  std::vector<Load> reduces_;
  std::set<std::pair<double, std::string>> top_results_;  // by their numbers, negated
};

}  // namespace splitmr
