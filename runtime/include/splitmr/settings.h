// Hadoop's configuration: keys and values from -D, from -conf files, and from the table of
// defaults.
#pragma once

#include <cstdint>
#include <map>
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
}  // namespace keys

inline constexpr std::int64_t max_reduces = 100'000;

// A key may be given in any of its spellings. A key that splitmr does not know is kept for the job.
class Settings {
 public:
  struct Entry {
    std::string key;     // in today's spelling
    std::string value;   // with ${name} replaced
    std::string source;  // "default", "command line", or the path of a file
  };

  // Beats any file, whenever that is loaded. Among calls, the last wins.
  void set(std::string_view key, std::string_view value);
  void set(std::string_view key, std::int64_t value);

  // Reads one of Hadoop's XML files. It beats earlier files, except where they say <final>.
  void load(const std::string& path);

  // Throws a UsageError if a known key has a bad value, or if a key asks for a result that splitmr
  // cannot give. Returns notices, such as "did you mean". Only Streaming jobs may set the keys of
  // Streaming's partitioner and comparator.
  std::vector<std::string> check(bool is_streaming = false) const;

  // Whether set() or a file gave the key a value.
  bool is_set(std::string_view key) const;

  // The value, else the key's default, else `fallback`. A value of the wrong type throws a
  // UsageError. A class name reads as its short name: "text", "keyvalue", "nline", "combine" or
  // "fixed" for keys::input_format, and the codec_name() for keys::compress_codec.
  std::string text(std::string_view key, std::string_view fallback = "") const;
  std::int64_t number(std::string_view key, std::int64_t fallback = 0) const;
  bool flag(std::string_view key, bool fallback = false) const;

  // Every key that is set or has a default, in order of key.
  std::vector<Entry> entries() const;

 private:
  struct Value {
    std::string text;
    std::string source;
    bool is_from_file = false;
    bool is_final = false;
  };

  std::map<std::string, Value, std::less<>> values_;
};

// Parses bytes, or a number with k, m, g, t, p or e in any case, alone or before B or iB. Throws a
// UsageError that names `what`, such as "--memory". Negative sizes parse, as in Hadoop.
std::int64_t parse_size(std::string_view text, std::string_view what);

// Parses a decimal or 0x number in [least, most], or throws a UsageError that names `what`.
std::int64_t parse_number(std::string_view text, std::string_view what, std::int64_t least,
                          std::int64_t most);

}  // namespace splitmr
