// The page's runs of its job: one at a time, on a thread of its own. Their output is thrown away.
#pragma once

#include <splitmr/detail/json.h>

#include <mutex>
#include <thread>

#include "cli/commands.h"

namespace splitmr::cli {

class Runs final : private Observer {
 public:
  explicit Runs(std::stop_token stop) : stop_(std::move(stop)) {}

  // Returns false if one is running. `label` says how its settings differ.
  bool start(const Command& command, std::string label, bool is_small);
  void cancel() { thread_.request_stop(); }

  // The progress, and the figures of each run.
  void show(JsonWriter& json);
  // What --explain would print for one run, stage by stage.
  void show_stages(std::size_t run, JsonWriter& json);

 private:
  struct Run {
    std::string label;
    std::string failure;
    std::uint64_t maps = 0;
    double seconds = 0;
    std::uint64_t shuffle_bytes = 0;
    std::vector<std::string> stages;
  };

  void run(const Steps& steps, bool is_small, const std::stop_token& stop, Run& figures);
  void progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) override;

  std::stop_token stop_;
  std::mutex mutex_;
  std::vector<Run> ended_;
  bool is_running_ = false;
  Phase phase_ = Phase::map;
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
  std::jthread thread_;
};

}  // namespace splitmr::cli
