// --report: gathers the facts of one step for the page.
#pragma once

#include <optional>

#include "frontend/command/command.h"
#include "frontend/report/report_keys.h"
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
  std::string failure;  // what failed and why, if it ended so

 private:
  struct Load {
    std::uint64_t task = 0;
    std::int64_t records = 0;
    // Its pieces' places form a chain. These are its two ends, and how much of it has been done.
    std::optional<std::uint64_t> first_place, end_place;
    std::uint64_t places_done = 0;

    void add(const Piece& piece, std::int64_t its_records);
    bool has_finished() const {
      return first_place && end_place && places_done == *end_place - *first_place;
    }
  };

  void add_loads(JsonWriter& json, std::string_view name, const std::vector<Load>& loads) const;

  const Command& command_;
  std::optional<Timeline> timeline_;
  std::uint64_t bytes_read_ = 0;
  std::vector<Load> maps_;  // in the order of their splits; empty if they are too many
  std::vector<Load> reduces_;
  ReportKeys keys_;
};

}  // namespace splitmr
