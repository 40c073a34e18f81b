// A field that no record has is nearly always a mistake, so it fails the job before any output.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include <mutex>

#include "frontend/command/command.h"

namespace splitmr {

void check_fields(JobSpec& spec) {
  if (!spec.format_by_suffix && !spec.select.is_set()) return;
  struct Known {
    std::mutex mutex;
    std::string fields;  // of the first table that was read
  };
  const auto known = std::make_shared<Known>();
  spec.table.on_table = [known, others = spec.table.on_table](const Table& table,
                                                              const InputFile& file) {
    if (others) others(table, file);
    const std::lock_guard lock(known->mutex);
    if (known->fields.empty()) known->fields = table.describe_fields();
  };
  spec.check_maps = [known, inputs = spec.inputs,
                     others = spec.check_maps](const Counters& counters) {
    std::map<std::string, std::int64_t> lacking;
    for (const auto& [name, count] : counters.all()) {
      const std::string_view group = std::string_view(name).substr(0, name.find('.'));
      if (group == lacking_group || group == dropped_lacking_group)
        lacking[name.substr(group.size() + 1)] += count;
    }
    for (const auto& [field, count] : lacking) {
      if (count < counters[Counter::map_input_records]) continue;
      const std::string summary = "no record has one of the fields that the job names.";
      if (const std::string folder = field + "=";
          std::ranges::any_of(inputs, [&](auto& path) { return path.find(folder) != path.npos; })) {
        throw UsageError(fmt::format("no record has the field {}. A folder gives a field only at "
                                     "or below an INPUT, so name that folder or one above it, "
                                     "with --recursive.",
                                     printable(field)),
                         summary);
      }
      throw UsageError(
          fmt::format(
              "no record has the field {}. {}", printable(field),
              !known->fields.empty()
                  ? known->fields
                  : "In plain text, whitespace separates the fields, unless -t names a separator. "
                    "For a table, add --input-format csv or jsonl."),
          summary);
    }
    if (others) others(counters);
  };
}

}  // namespace splitmr
