#include "laboratory/report/timeline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace splitmr {

Timeline::Timeline(unsigned threads) : most_in_lane_(std::clamp(4000 / threads, 16U, 400U)) {}

void Timeline::Lane::add(const Stretch& next) {
  if (stretches.empty() || next.end - stretches.back().start >= grain) {
    return stretches.push_back(next);
  }
  Stretch& last = stretches.back();
  last.end = next.end;
  last.last_task = next.last_task;
  last.bytes += next.bytes;
  last.pieces += next.pieces;
}

void Timeline::add(const Work& work) {
  constexpr std::array phases = {"map", "sort", "spill", "merge", "reduce", "commit"};
  add(work, phases.at(static_cast<std::size_t>(work.phase)));
}

void Timeline::add(const Work& work, std::string_view kind) {
  Lane& lane = lanes_[{work.thread, kind}];
  lane.add({work.start, work.end, work.task, work.task, work.bytes});
  while (lane.stretches.size() > most_in_lane_) {
    lane.grain = std::max(2 * lane.grain, 1e-6);
    for (const Stretch& stretch : std::exchange(lane.stretches, {})) lane.add(stretch);
  }
}

void Timeline::write(JsonWriter& json) const {
  json.array("lanes");
  for (const auto& [place, lane] : lanes_) {
    json.object().number("thread", place.first).text("phase", place.second).array("stretches");
    for (const Stretch& stretch : lane.stretches) {
      json.object()
          .number("start", std::round(stretch.start * 1e6) / 1e6)
          .number("end", std::round(stretch.end * 1e6) / 1e6)
          .number("first", stretch.first_task)
          .number("last", stretch.last_task)
          .number("bytes", stretch.bytes)
          .number("pieces", stretch.pieces)
          .end();
    }
    json.end().end();
  }
  json.end();
}

}  // namespace splitmr
