#include "frontend/command/hadoop_task.h"

#include <splitmr/error.h>

#include <cstdlib>

#include "settings/setting_table.h"

namespace splitmr {
namespace {

using Keys = std::vector<std::string_view>;

std::optional<std::string> text_of(const Keys& spellings) {
  for (const std::string_view key : spellings) {
    if (const char* value = std::getenv(environment_name(key).c_str())) return value;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> number_of(const Keys& spellings, std::int64_t most = INT64_MAX) {
  const std::optional<std::string> text = text_of(spellings);
  if (!text) return std::nullopt;
  return parse_number(*text, environment_name(spellings.front()) + " in the environment", 0, most);
}

}  // namespace

HadoopTask HadoopTask::from_environment() {
  HadoopTask task{number_of({"mapreduce.task.partition", "mapred.task.partition"}, max_maps),
                  text_of({"mapreduce.map.input.file", "map.input.file"}),
                  number_of({"mapreduce.map.input.start", "map.input.start"}).value_or(0),
                  number_of({"mapreduce.map.input.length", "map.input.length"}).value_or(0)};
  if (task.file && task.file->starts_with("file:")) task.file->erase(0, 5);
  return task;
}

std::optional<std::string> HadoopTask::setting(std::string_view key) {
  return text_of(spellings_of(key));
}

void HadoopTask::check_partition(std::uint32_t partition) const {
  // Hadoop hashes all of its key, and from the third field on that differs within a group.
  if (!id || *id == partition || number_of({keys::map_key_fields}).value_or(1) < 3) return;
  throw Error(
      "this reduce was sent lines of another, so groups may be cut in two. Give Hadoop "
      "-partitioner KeyFieldBasedPartitioner and -D "
      "mapreduce.partition.keypartitioner.options=-k1,1.");
}

void inherit_hadoop_settings(Settings& settings) {
  const auto reduces = number_of(spellings_of(keys::reduces), max_reduces);
  if (reduces && !settings.is_set(keys::reduces)) {
    settings.set(keys::reduces, static_cast<std::int64_t>(*reduces));
  }
  if (reduces || HadoopTask::from_environment().is_there()) settings.inherit_environment();
}

}  // namespace splitmr
