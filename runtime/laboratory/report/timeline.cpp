#include "laboratory/report/timeline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace splitmr {

Timeline::Timeline(unsigned threads) : most_in_lane_(std::clamp(4000 / threads, 16U, 400U)) {}

void Timeline::Lane::add(const Interval& next) {
  if (intervals.empty() || next.end - intervals.back().start >= grain) {
    return intervals.push_back(next);
  }
  Interval& last = intervals.back();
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
  while (lane.intervals.size() > most_in_lane_) {
    lane.grain = std::max(2 * lane.grain, 1e-6);
    for (const Interval& interval : std::exchange(lane.intervals, {})) lane.add(interval);
  }
}

void Timeline::write(JsonWriter& json) const {
  json.array("lanes");
  for (const auto& [place, lane] : lanes_) {
    json.object().number("thread", place.first).text("phase", place.second).array("intervals");
    for (const Interval& interval : lane.intervals) {
      json.object()
          .number("start", std::round(interval.start * 1e6) / 1e6)
          .number("end", std::round(interval.end * 1e6) / 1e6)
          .number("first", interval.first_task)
          .number("last", interval.last_task)
          .number("bytes", interval.bytes)
          .number("pieces", interval.pieces)
          .end();
    }
    json.end().end();
  }
  json.end();
}

}  // namespace splitmr
