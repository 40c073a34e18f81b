// Which task a filter is, and what it reads, when Hadoop Streaming or a shell has started it.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include "frontend/command/hadoop_task.h"
#include "frontend/filter/feed.h"
#include "frontend/filter/filter.h"
#include "frontend/filter/line_format.h"
#include "settings/setting_table.h"

namespace splitmr {
namespace {

// What comes before a tab in each line.
enum class Key { none, offset, text };

Key key_in_lines() {
  const std::string name = HadoopTask::setting(keys::input_format).value_or("text");
  const std::string_view format = find_setting(keys::input_format)->type.choose(name).value_or("");
  const std::optional<std::string> ignores = HadoopTask::setting(keys::ignore_key);
  if (ignores ? *ignores == "true" : format == "text") return Key::none;
  return format == "keyvalue" ? Key::text : format.empty() ? Key::none : Key::offset;
}

struct HadoopLineReader final : RecordReader {
  HadoopLineReader(Key its_key, const Chunk& chunk, ReadContext& context)
      : key(its_key), start(chunk.start), feed(context) {}

  bool next(Record& record) override {
    const std::uint64_t at = start + feed.offset();
    const std::optional<std::string_view> line = feed.line();
    if (!line) return false;
    record = {at, *line, {}};
    if (key != Key::none) record.cut_at("\t");
    if (key == Key::offset) {
      record.offset = parse_number(record.key, "the key before a line's first tab", 0, INT64_MAX);
      record.key = {};
    }
    return true;
  }

  Key key;
  std::uint64_t start;
  Feed feed;
};

// Replaces the job's input format, since Hadoop has read the records and writes them to our stdin.
struct HadoopLines final : InputFormat {
  explicit HadoopLines(Key its_key) : key(its_key) {}

  std::string_view name() const override { return has_keys() ? "keyvalue" : "text"; }
  bool has_keys() const override { return key == Key::text; }
  bool streams_keys() const override { return has_keys(); }
  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    return std::make_unique<HadoopLineReader>(key, chunk, context);
  }

  Key key;
};

// Makes `plan` one split, whose records are the lines that Hadoop writes. A job that has chosen its
// own way to read them is left as it is.
void feed(const HadoopTask& hadoop, JobPlan& plan) {
  const auto& [id, file, start, length] = hadoop;
  if (!plan.format->hadoop_can_read({.path = file.value_or("-")})) {
    throw UsageError(
        fmt::format("Hadoop's readers would cut {}, and they do not know its format. Run the job "
                    "on one machine, or on Spark.",
                    printable(file.value_or("-"))));
  }
  const Key key = key_in_lines();
  if (!plan.format->reads_blocks() || !plan.listing.encoding.empty()) {
    if (key != Key::offset) return;
    throw UsageError(
        "Hadoop puts an offset before each line, and with its own --encoding, --delimiter, input "
        "format or line length this job would read that as text. Give Hadoop -D "
        "stream.map.input.ignoreKey=true.");
  }
  plan.format = std::make_shared<HadoopLines>(key);
  const InputFile input{.path = file.value_or("-"), .size = start + length, .is_pipe = !file};
  plan.splits = Plan({.files = {input}}, plan.splits.options());
  plan.splits.add({&plan.splits.files().front(), start, length});
}

}  // namespace

Assignment assign_by_hadoop(const Command& command, JobPlan& plan) {
  const HadoopTask hadoop = HadoopTask::from_environment();
  Assignment assignment{.task = command.task ? command.task : hadoop.id};
  if (command.stream == Stream::reduce) {
    if (plan.reduces > 0) return assignment;
    throw UsageError("with 0 reduces, --stream map prints the result. Leave out --stream reduce.");
  }
  assignment.place = order_number(assignment.task.value_or(0));
  // Hadoop numbers its maps longest split first, so only the file tells their order.
  if (!command.task && hadoop.file) assignment.place = order_in_file(*hadoop.file, hadoop.start);
  if (hadoop.is_there() && command.spec.inputs.empty()) feed(hadoop, plan);
  return assignment;
}

}  // namespace splitmr
