// What each thread did, and when, in memory that does not grow with the number of tasks.
#pragma once

#include <splitmr/detail/json.h>
#include <splitmr/detail/observer.h>

#include <map>
#include <vector>

namespace splitmr {

class Timeline {
 public:
  explicit Timeline(unsigned threads);

  void add(const Work& work);
  // In a lane for work of that kind, such as "failed map".
  void add(const Work& work, std::string_view kind);
  // Adds the member "lanes".
  void write(JsonWriter& json) const;

 private:
  // One piece of work, or several neighbours that are too short to draw apart.
  struct Interval {
    double start = 0;
    double end = 0;
    std::uint64_t first_task = 0;
    std::uint64_t last_task = 0;
    std::uint64_t bytes = 0;
    std::uint64_t pieces = 1;
  };

  // A sort or a spill can happen inside a map, so each phase of a thread has a lane of its own.
  struct Lane {
    std::vector<Interval> intervals;
    double grain = 0;  // neighbours that together span less than this are joined

    void add(const Interval& next);
  };

  std::size_t most_in_lane_;
  std::map<std::pair<unsigned, std::string_view>, Lane> lanes_;
};

}  // namespace splitmr
