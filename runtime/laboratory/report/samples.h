// The first records of each stage of a job's first tasks: what --explain has to show.
#pragma once

#include <splitmr/task.h>

#include <map>

namespace splitmr {

// Its text is cut short and printable.
struct SampleRecord {
  std::string text;  // "(key, value)", or a line of the output
  std::uint32_t partition = 0;
};

struct SampleGroup {
  std::string key;
  std::vector<std::string> values;  // the first few
  std::int64_t size = 0;
};

struct TaskSample {
  std::string name;
  std::uint64_t id = 0;
  Split split;
  std::map<Stage, std::vector<SampleRecord>> records;
  std::vector<SampleGroup> groups;
  bool last_group_is_cut = false;
  std::int64_t grouped = 0;  // the records in `groups`
  Counters counters;         // once the task has ended
};

class Samples final : public Observer {
 public:
  static constexpr std::size_t most_tasks = 16;
  static constexpr std::size_t most_records = 100;

  bool wants_records(const Task& task) override;
  bool saw(const Task& task, const StageRecord& record) override;
  void worked(const Work& work) override;

  // By their place in the plan.
  std::map<std::uint64_t, TaskSample> maps;
  std::map<std::uint64_t, TaskSample> reduces;

 private:
  TaskSample* find(bool is_map, std::uint64_t place);
};

}  // namespace splitmr
