// --stream map: read, map, fold or combine, and print each record in place of shuffling it.
#include <splitmr/detail/console.h>

#include <map>

#include "engine/map/map_task.h"
#include "frontend/filter/filter.h"
#include "frontend/filter/line_format.h"

namespace splitmr {
namespace {

class LinePrinter final : public MapSink {
 public:
  LinePrinter(const JobRun& run, std::string place) : run_(run), place_(std::move(place)) {}

  bool sorts() const override { return false; }

  void collect(std::uint32_t partition, std::string_view key, std::string_view value) override {
    const auto [known, is_new] = partition_fields_.try_emplace(partition);
    if (is_new) known->second = partition_field(partition, run_.plan.reduces);
    const std::string_view group = run_.plan.program->group_of(key);

    line_.assign(known->second).push_back('\t');
    append_escaped(line_, group);
    line_.push_back('\t');
    append_escaped(line_, key.substr(group.size()));
    line_.push_back('\t');
    if (run_.plan.traits.needs_input_order) line_.append(place_).append(order_number(lines_));
    line_.push_back('\t');
    append_escaped(line_, value);
    line_.push_back('\n');
    out_.print(line_);
    ++lines_;
  }

  void flush() { out_.flush(); }

 private:
  const JobRun& run_;
  std::string place_;
  std::map<std::uint32_t, std::string> partition_fields_;
  std::int64_t lines_ = 0;
  std::string line_;
  Printer out_;
};

}  // namespace

void filter_map(JobRun& run, const Assignment& assignment) {
  LinePrinter lines(run, assignment.place);
  MapTask task(run, 0, lines, nullptr);
  const Slices slices(run.plan, 0);
  for (std::uint64_t index = 0; index < slices.size(); ++index) {
    Slice slice = slices[index];
    slice.task = assignment.task.value_or(slice.task);
    task.map(slice, 0);
  }
  lines.flush();
}

}  // namespace splitmr
