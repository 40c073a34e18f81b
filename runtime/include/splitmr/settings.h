// Hadoop's configuration: keys and values from -D, from -conf files, and from the table of
// defaults.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// The keys that the engine reads. docs/settings.md lists every known key.
namespace keys {
inline constexpr std::string_view block_size = "dfs.blocksize";
inline constexpr std::string_view min_split = "mapreduce.input.fileinputformat.split.minsize";
inline constexpr std::string_view max_split = "mapreduce.input.fileinputformat.split.maxsize";
inline constexpr std::string_view recursive = "mapreduce.input.fileinputformat.input.dir.recursive";
inline constexpr std::string_view ignore_subfolders =
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
inline constexpr std::string_view input_format = "mapreduce.job.inputformat.class";
inline constexpr std::string_view delimiter = "textinputformat.record.delimiter";
inline constexpr std::string_view max_line_length =
    "mapreduce.input.linerecordreader.line.maxlength";
inline constexpr std::string_view key_value_separator =
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
inline constexpr std::string_view lines_per_map = "mapreduce.input.lineinputformat.linespermap";
inline constexpr std::string_view record_length = "fixedlengthinputformat.record.length";
inline constexpr std::string_view maps = "mapreduce.job.maps";
inline constexpr std::string_view reduces = "mapreduce.job.reduces";
inline constexpr std::string_view output_separator = "mapreduce.output.textoutputformat.separator";
inline constexpr std::string_view compress = "mapreduce.output.fileoutputformat.compress";
inline constexpr std::string_view compress_codec =
    "mapreduce.output.fileoutputformat.compress.codec";
inline constexpr std::string_view task_timeout = "mapreduce.task.timeout";
inline constexpr std::string_view map_attempts = "mapreduce.map.maxattempts";
inline constexpr std::string_view reduce_attempts = "mapreduce.reduce.maxattempts";

// Spark's planner.
inline constexpr std::string_view partition_bytes = "spark.sql.files.maxPartitionBytes";
inline constexpr std::string_view open_cost = "spark.sql.files.openCostInBytes";
inline constexpr std::string_view min_partitions = "spark.sql.files.minPartitionNum";
inline constexpr std::string_view max_partitions = "spark.sql.files.maxPartitionNum";
inline constexpr std::string_view leaf_parallelism = "spark.sql.leafNodeDefaultParallelism";
inline constexpr std::string_view parallelism = "spark.default.parallelism";

// Streaming's protocol.
inline constexpr std::string_view map_input_separator = "stream.map.input.field.separator";
inline constexpr std::string_view map_output_separator = "stream.map.output.field.separator";
inline constexpr std::string_view map_key_fields = "stream.num.map.output.key.fields";
inline constexpr std::string_view reduce_input_separator = "stream.reduce.input.field.separator";
inline constexpr std::string_view reduce_output_separator = "stream.reduce.output.field.separator";
inline constexpr std::string_view reduce_key_fields = "stream.num.reduce.output.key.fields";
inline constexpr std::string_view ignore_key = "stream.map.input.ignoreKey";
inline constexpr std::string_view exit_is_failure = "stream.non.zero.exit.is.failure";
inline constexpr std::string_view reporter_prefix = "stream.stderr.reporter.prefix";
inline constexpr std::string_view reduce_output = "stream.reduce.output";
inline constexpr std::string_view cache_files = "mapreduce.job.cache.files";
inline constexpr std::string_view cache_archives = "mapreduce.job.cache.archives";

// Streaming's partitioner ("hash" or "keyfield") and comparator ("bytes" or "keyfield").
inline constexpr std::string_view partitioner = "mapreduce.job.partitioner.class";
inline constexpr std::string_view partitioner_options =
    "mapreduce.partition.keypartitioner.options";
inline constexpr std::string_view partition_fields = "num.key.fields.for.partition";
inline constexpr std::string_view comparator = "mapreduce.job.output.key.comparator.class";
inline constexpr std::string_view comparator_options = "mapreduce.partition.keycomparator.options";
inline constexpr std::string_view key_field_separator = "mapreduce.map.output.key.field.separator";
}  // namespace keys

inline constexpr std::int64_t max_reduces = 100'000;
// The bytes in one XML file and all that it includes.
inline constexpr std::size_t max_xml_size = 16 << 20;

// A key may be given in any of its spellings. A key that splitmr does not know is kept for the job.
// Any number of threads may call the const members at once.
class Settings {
 public:
  struct Entry {
    std::string key;     // in today's spelling
    std::string value;   // with ${name} replaced
    std::string source;  // "default", "command line", or the path of a file
  };

  // Beats any file, whenever that is loaded. Among calls, the last wins. The value is literal.
  void set(std::string_view key, std::string_view value);
  void set(std::string_view key, std::int64_t value);
  // Leaves the key to its default, whatever any file says, until it is set again.
  void unset(std::string_view key);

  // Reads one of Hadoop's XML files. It beats earlier files, except where they say <final>.
  // Refuses one that would not fit in `memory`.
  void load(const std::string& path, std::uint64_t memory = UINT64_MAX);
  // What the files take, for the budget.
  std::uint64_t memory() const { return memory_; }

  // From now on, a key that splitmr does not know and that is not set is looked for under its
  // environment_name(), where Hadoop Streaming puts it.
  void inherit_environment();

  // Throws a UsageError if a known key has a bad value, or if a key asks for a result that splitmr
  // cannot give. Returns notices, such as "did you mean". Only Streaming jobs may set the keys of
  // Streaming's partitioner and comparator.
  std::vector<std::string> check(bool reads_stream_keys = false) const;

  // Whether set() or a file gave the key a value. A file that only repeats the default asks for
  // nothing and does not count, except for keys::maps, which chooses a planner by being there.
  bool is_set(std::string_view key) const;

  // The value, else the key's default, else `fallback`. A value of the wrong type throws a
  // UsageError. A class name reads as its short name: "text", "keyvalue", "nline", "combine" or
  // "fixed" for keys::input_format, and the codec_name() for keys::compress_codec.
  std::string text(std::string_view key, std::string_view fallback = "") const;
  std::int64_t number(std::string_view key, std::int64_t fallback = 0) const;
  bool flag(std::string_view key, bool fallback = false) const;

  // Every key that is set or has a default, in order of key.
  std::vector<Entry> entries() const;
  // The value of a key that is set, with no ${name} replaced.
  std::string as_written(std::string_view key) const { return find(key)->text; }

 private:
  struct Value {
    std::string text;
    std::string spelling;  // the key as it was written, for messages
    std::string file;      // empty for set()

    std::string name() const;
  };
  using Values = std::map<std::string, Value, std::less<>>;

  const Value* find(std::string_view key) const;
  bool files_say(std::string_view key, std::string_view text) const;
  // The value that was set, with ${name} replaced, or else the default.
  std::optional<Value> in_force(std::string_view key) const;
  // Nothing if replacing would not end.
  std::optional<std::string> try_expand(const Value& value) const;
  void check_value(std::string_view key, bool reads_stream_keys) const;

  Values from_command_line_;
  Values from_files_;
  Values from_environment_;
  std::map<std::string, std::string, std::less<>> final_in_;  // key -> the file that says <final>
  std::set<std::string, std::less<>> unset_;
  std::vector<std::string> file_notices_;
  std::uint64_t memory_ = 0;
};

// "my_key" for "my.key": all but letters and digits become underscores.
std::string environment_name(std::string_view key);

// Parses bytes, or a number with k, m, g, t, p or e in any case, alone or before B or iB. That
// number may have a fraction, as in 1.5g. Throws a UsageError that names `what`, such as
// "--memory". Negative sizes parse, as in Hadoop.
std::int64_t parse_size(std::string_view text, std::string_view what);

// Parses a decimal or 0x number in [least, most], or throws a UsageError that names `what`.
std::int64_t parse_number(std::string_view text, std::string_view what, std::int64_t least,
                          std::int64_t most);

}  // namespace splitmr
