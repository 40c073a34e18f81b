// --report-keys: the hottest keys and the top results, which are all the records that a report
// holds.
#pragma once

#include <splitmr/detail/json.h>
#include <splitmr/task.h>

#include <set>
#include <unordered_map>

namespace splitmr {

class ReportKeys {
 public:
  // As in Observer.
  bool wants_records(const Task& task) const;
  bool saw(const Task& task, const StageRecord& record);

  // `at_reduces` are the keys that brought the most records to a reduce.
  void write(JsonWriter& json, const HotKeys& at_reduces) const;

 private:
  bool counts_map_output(const Task& task) const;
  void rank_result(const StageRecord& record);

  // A combiner hides a hot key from the reduces, so the maps' first records are counted too.
  std::unordered_map<std::string, std::int64_t> map_keys_;
  std::int64_t map_records_ = 0;
  bool has_dropped_keys_ = false;                         // so a count may be a little low
  std::set<std::pair<double, std::string>> top_results_;  // by their numbers, negated
};

}  // namespace splitmr
