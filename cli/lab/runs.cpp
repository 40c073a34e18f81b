#include "cli/lab/runs.h"

#include <deque>

#include "frontend/check/reruns.h"
#include "laboratory/report/explanation.h"

namespace splitmr::cli {

bool Runs::start(const Command& command, std::string label, bool is_small) {
  constexpr std::size_t most_runs = 1000;
  Steps steps = steps_of(command);
  // If threads shared tasks, the time would not show what a setting costs on a cluster.
  for (Step& step : steps.all) step.is_classic = true;
  std::unique_lock lock(mutex_);
  if (ended_.size() == most_runs)
    throw UsageError("the page holds 1,000 runs. Start splitmr lab again.");
  if (std::exchange(is_running_, true)) return false;
  phase_ = Phase::map;
  done_ = total_ = 0;
  lock.unlock();

  thread_ =
      std::jthread([this, steps = std::move(steps), is_small,
                    figures = Run{std::move(label)}](const std::stop_token& cancelled) mutable {
        std::stop_source either;
        const std::stop_callback on_cancel(cancelled, [&] { either.request_stop(); });
        const std::stop_callback on_signal(stop_, [&] { either.request_stop(); });
        try {
          run(steps, is_small, either.get_token(), figures);
        } catch (const std::exception& error) {
          figures.failure = either.stop_requested() ? "It was cancelled." : error.what();
        }
        const std::lock_guard guard(mutex_);
        ended_.push_back(std::move(figures));
        is_running_ = false;
      });
  return true;
}

void Runs::run(const Steps& steps, bool is_small, const std::stop_token& stop, Run& figures) {
  const Reruns reruns(steps.all.back().resources, stop);
  std::deque<Samples> samples;
  const std::vector<JobResult> results = reruns.run("output", steps, [&](const Step& /*step*/) {
    std::vector<Observer*> observers{this};
    if (is_small) observers.push_back(&samples.emplace_back());
    return observers;
  });
  const JobResult total = total_of(results);
  figures.maps = results.front().maps;
  figures.seconds = total.seconds;
  figures.shuffle_bytes = total.shuffle_bytes;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (const std::string& stage : explain(results[i], std::move(samples[i])))
      figures.stages.push_back(results[i].plan->name(", ") + stage);
  }
}

void Runs::progressed(Phase phase, std::uint64_t bytes, std::uint64_t total) {
  const std::lock_guard lock(mutex_);
  done_ = bytes + (std::exchange(phase_, phase) == phase && total == total_ ? done_ : 0);
  total_ = total;
}

void Runs::show(JsonWriter& json) {
  const std::lock_guard lock(mutex_);
  json.flag("is_running", is_running_).text("phase", phase_ == Phase::map ? "map" : "reduce");
  json.number("done", done_).number("total", total_).array("runs");
  for (const Run& each : ended_) {
    json.object().text("label", each.label).text("failure", each.failure).number("maps", each.maps);
    json.number("seconds", each.seconds).number("shuffle_bytes", each.shuffle_bytes);
    json.flag("has_stages", !each.stages.empty()).end();
  }
  json.end();
}

void Runs::show_stages(std::size_t run, JsonWriter& json) {
  const std::lock_guard lock(mutex_);
  if (run >= ended_.size()) throw UsageError("there is no such run.");
  json.array("stages");
  for (const std::string& stage : ended_[run].stages) json.text("", stage);
  json.end();
}

}  // namespace splitmr::cli
