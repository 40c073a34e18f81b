// The rows of the table of settings: first what splitmr does, then what it refuses.
#include <splitmr/settings.h>

#include <utility>

#include "settings/setting_table.h"

namespace splitmr {
namespace {

using Type = SettingType;

constexpr std::int64_t max_int = std::numeric_limits<std::int32_t>::max();

Type number(std::int64_t least, std::int64_t most = max_int) { return {Type::number, least, most}; }

Type one_of(std::vector<Choice> choices) {
  return {.kind = Type::choice, .choices = std::move(choices)};
}

Type only(Choice harmless) { return {.kind = Type::unsupported, .choices = {std::move(harmless)}}; }

// clang-format off
Type input_formats() {
  return one_of({
      {"text", {"org.apache.hadoop.mapreduce.lib.input.TextInputFormat",
                "org.apache.hadoop.mapred.TextInputFormat"}},
      {"keyvalue", {"org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat",
                    "org.apache.hadoop.mapred.KeyValueTextInputFormat"}},
      {"nline", {"org.apache.hadoop.mapreduce.lib.input.NLineInputFormat",
                 "org.apache.hadoop.mapred.lib.NLineInputFormat"}},
      {"combine", {"org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat",
                   "org.apache.hadoop.mapred.lib.CombineTextInputFormat"}},
      {"fixed", {"org.apache.hadoop.mapreduce.lib.input.FixedLengthInputFormat",
                 "org.apache.hadoop.mapred.FixedLengthInputFormat"}},
      {"csv", {}}, {"jsonl", {}}, {"parquet", {}}, {"wholefile", {}}});
}

Type codecs() {
  return one_of({
      {"deflate", {"org.apache.hadoop.io.compress.DefaultCodec",
                   "org.apache.hadoop.io.compress.DeflateCodec"}},
      {"gzip", {"org.apache.hadoop.io.compress.GzipCodec"}},
      {"bzip2", {"org.apache.hadoop.io.compress.BZip2Codec"}},
      {"zstd", {"org.apache.hadoop.io.compress.ZStandardCodec"}},
      {"xz"}});
}

Type partitioners() {
  return one_of({
      {"hash", {"org.apache.hadoop.mapreduce.lib.partition.HashPartitioner",
                "org.apache.hadoop.mapred.lib.HashPartitioner"}},
      {"keyfield", {"org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedPartitioner",
                    "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"}}});
}

Type comparators() {
  return one_of({
      {"bytes", {"org.apache.hadoop.io.Text$Comparator"}},
      {"keyfield", {"org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
                    "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"}}});
}

std::vector<Setting> make_table() {
  const Type text{Type::text};
  const Type separator{Type::separator};
  const Type flag{Type::flag};
  const Type any_size{Type::size};
  const Type positive_size{Type::size, 1};
  const Type never{Type::unsupported};
  const Type only_zero = only({"0"});
  const Type only_text = only({"text", {"org.apache.hadoop.io.Text"}});

  constexpr std::string_view no_java =
      "Write that step as a Streaming command, or in Python or C++.";
  constexpr std::string_view no_types = "Streaming keys and values are lines of text.";
  constexpr std::string_view no_loss =
      "Skip bad records in the job's own code.";
  constexpr std::string_view no_nodes =
      "One machine has no nodes or racks. Use --max-split with the combine format.";
  constexpr std::string_view no_fields = "Select fields with cut or awk as a Streaming command.";
  constexpr std::string_view fixed_output =
      "The output is always numbered text parts and _SUCCESS.";

  return {
      // Splits
      {keys::block_size, {"dfs.block.size", "fs.local.block.size"}, positive_size, "134217728",
       "The default split size."},
      {keys::min_split, {"mapred.min.split.size"}, any_size, "0",
       "The minimum split size. It overrides the maximum."},
      {keys::max_split, {"mapred.max.split.size"}, any_size, "9223372036854775807",
       "The maximum split size."},
      {keys::maps, {"mapred.map.tasks"}, number(0), "2",
       "The mapred planner's target number of maps. Setting it makes Streaming use that planner."},
      {keys::partition_bytes, {}, positive_size, "",
       "The spark planner's maximum split size. If unset, 128 MiB."},
      {keys::open_cost, {}, Type{Type::size, 0}, "",
       "The bytes that the spark planner adds to each file's size. If unset, 4 MiB."},
      {keys::min_partitions, {}, number(1), "",
       "The spark planner's target number of splits."},
      {keys::leaf_parallelism, {}, number(1), "",
       "The default for spark.sql.files.minPartitionNum."},
      {keys::parallelism, {}, number(1), "",
       "The default for spark.sql.leafNodeDefaultParallelism. If unset, --slots."},
      {keys::max_partitions, {}, number(1), "",
       "Above this many splits, the spark planner makes them larger."},

      // Input
      {keys::recursive, {"mapred.input.dir.recursive"}, flag, "false",
       "Read sub-folders."},
      {keys::ignore_subfolders, {}, flag, "false",
       "Skip sub-folders instead of failing."},
      {keys::input_format, {"mapreduce.inputformat.class", "mapred.input.format.class"},
       input_formats(), "org.apache.hadoop.mapreduce.lib.input.TextInputFormat",
       "The input format."},
      {keys::delimiter, {}, separator, "",
       "The record delimiter. If unset, LF, CR or CRLF."},
      {keys::max_line_length, {"mapred.linerecordreader.maxlength"}, positive_size, "2147483647",
       "Skip lines of at least this length, including the line ending."},
      {keys::key_value_separator, {"key.value.separator.in.input.line"}, separator, "\t",
       "The keyvalue format's separator."},
      {keys::lines_per_map, {"mapred.line.input.format.linespermap"}, number(1), "1",
       "The nline format's lines per split."},
      {keys::record_length, {}, positive_size, "",
       "The fixed format's record length."},

      // Output
      {keys::reduces, {"mapred.reduce.tasks"}, number(0, max_reduces), "1",
       "The number of reduces. With 0, each map writes a part."},
      {keys::output_separator, {"mapred.textoutputformat.separator"}, separator, "\t",
       "The separator between key and value in the output."},
      {keys::compress, {"mapred.output.compress"}, flag, "false",
       "Compress the output."},
      {keys::compress_codec, {"mapred.output.compression.codec"}, codecs(),
       "org.apache.hadoop.io.compress.DefaultCodec",
       "The output's codec. Ignored unless compression is on."},

      // Streaming
      {keys::task_timeout, {"mapred.task.timeout"},
       number(0, std::numeric_limits<std::int64_t>::max()), "600000",
       "Streaming and Python: fail a task after this many milliseconds without progress. "
       "0 is no limit."},
      {keys::map_attempts, {"mapred.map.max.attempts"}, number(1), "1",
       "Streaming and Python: the attempts at each map. Hadoop's default is 4."},
      {keys::reduce_attempts, {"mapred.reduce.max.attempts"}, number(1), "1",
       "Streaming and Python: the attempts at each reduce. Hadoop's default is 4."},
      {keys::exit_is_failure, {}, flag, "true",
       "Streaming: if false, accept any exit status, and run bash without -eu -o pipefail."},
      {keys::reporter_prefix, {}, separator, "reporter:",
       "Streaming: the prefix of counter and status lines on stderr."},
      {keys::ignore_key, {}, flag, "",
       "Streaming: give the mapper values without their keys. If unset, true for text input."},
      {keys::map_input_separator, {}, separator, "\t",
       "Streaming: the separator in the mapper's input."},
      {keys::map_output_separator, {}, separator, "\t",
       "Streaming: the separator in the mapper's output."},
      {keys::map_key_fields, {}, number(1), "1",
       "Streaming: the number of key fields in the mapper's output."},
      {keys::reduce_input_separator, {}, separator, "\t",
       "Streaming: the separator in the reducer's input."},
      {keys::reduce_output_separator, {}, separator, "\t",
       "Streaming: the separator in the reducer's output."},
      {keys::reduce_key_fields, {}, number(1), "1",
       "Streaming: the number of key fields in the reducer's output."},
      {keys::reduce_output, {}, one_of({{"text"}, {"keyonlytext"}}), "",
       "Streaming: keyonlytext adds no tab to the reducer's lines."},
      {keys::cache_files, {"mapred.cache.files"}, text, "", "Streaming: the same as -files."},
      {keys::cache_archives, {"mapred.cache.archives"}, text, "",
       "Streaming: the same as -archives."},
      {keys::partitioner, {"mapreduce.partitioner.class", "mapred.partitioner.class"},
       partitioners(), "org.apache.hadoop.mapreduce.lib.partition.HashPartitioner",
       "Streaming and Python: the partitioner."},
      {keys::partitioner_options, {"mapred.text.key.partitioner.options"}, text, "",
       "The fields that the keyfield partitioner hashes, such as -k1,2."},
      {keys::partition_fields, {}, number(1), "",
       "The keyfield partitioner hashes this many leading fields, and ignores its options."},
      {keys::comparator, {"mapred.output.key.comparator.class"}, comparators(),
       "org.apache.hadoop.io.Text$Comparator",
       "Streaming and Python: the comparator that sorts keys."},
      {keys::comparator_options, {"mapred.text.key.comparator.options"}, text, "",
       "The fields that the keyfield comparator sorts by, such as -k2,2nr."},
      {keys::key_field_separator, {"map.output.key.field.separator"}, separator, "\t",
       "The field separator for the keyfield partitioner and comparator."},

      // Refused: Java code
      {"mapreduce.job.map.class", {"mapreduce.map.class", "mapred.mapper.class"},
       never, "", no_java},
      {"mapreduce.job.reduce.class", {"mapreduce.reduce.class", "mapred.reducer.class"},
       never, "", no_java},
      {"mapreduce.job.combine.class", {"mapreduce.combine.class", "mapred.combiner.class"},
       never, "", no_java},
      {"mapred.map.runner.class", {},
       only({"MapRunner", {"org.apache.hadoop.mapred.MapRunner"}}), "", no_java},
      {"mapreduce.job.output.group.comparator.class", {"mapred.output.value.groupfn.class"},
       never, "", no_java},
      {"mapreduce.job.combiner.group.comparator.class", {}, never, "", no_java},
      {"mapreduce.input.multipleinputs.dir.formats", {"mapred.input.dir.formats"},
       never, "", no_java},
      {"mapreduce.input.multipleinputs.dir.mappers", {"mapred.input.dir.mappers"},
       never, "", no_java},
      {"stream.recordreader.class", {}, never, "", no_java},
      {"mapreduce.input.pathFilter.class", {"mapred.input.pathFilter.class"},
       never, "", "Use --include and --exclude."},
      {"mapreduce.fieldsel.map.output.key.value.fields.spec", {"map.output.key.value.fields.spec"},
       never, "", no_fields},
      {"mapreduce.fieldsel.reduce.output.key.value.fields.spec",
       {"reduce.output.key.value.fields.spec"}, never, "", no_fields},
      {"mapreduce.fieldsel.data.field.separator", {"mapred.data.field.separator"},
       only({"\t"}), "", no_fields},

      // Refused: other types than text
      {"mapreduce.map.output.key.class", {"mapred.mapoutput.key.class"}, only_text, "", no_types},
      {"mapreduce.job.output.key.class", {"mapred.output.key.class"}, only_text, "", no_types},
      {"stream.map.input", {}, only({"text"}), "", no_types},
      {"stream.map.output", {}, only({"text"}), "", no_types},
      {"stream.reduce.input", {}, only({"text"}), "", no_types},

      // Refused: losing records
      {"mapreduce.map.skip.maxrecords", {"mapred.skip.map.max.skip.records"},
       only_zero, "", no_loss},
      {"mapreduce.reduce.skip.maxgroups", {"mapred.skip.reduce.max.skip.groups"},
       only_zero, "", no_loss},
      {"mapreduce.job.skiprecords", {"mapred.skip.on"}, only({"false"}), "", no_loss},
      {"mapreduce.map.failures.maxpercent", {"mapred.max.map.failures.percent"},
       only_zero, "", no_loss},
      {"mapreduce.reduce.failures.maxpercent", {"mapred.max.reduce.failures.percent"},
       only_zero, "", no_loss},
      {"mapreduce.aggregate.max.num.unique.values", {"aggregate.max.num.unique.values"},
       never, "", "UniqValueCount counts every value."},

      // Refused: other splits and other output
      {"mapreduce.input.fileinputformat.split.minsize.per.node", {"mapred.min.split.size.per.node"},
       only_zero, "", no_nodes},
      {"mapreduce.input.fileinputformat.split.minsize.per.rack", {"mapred.min.split.size.per.rack"},
       only_zero, "", no_nodes},
      {"mapreduce.job.outputformat.class",
       {"mapreduce.outputformat.class", "mapred.output.format.class"},
       only({"text", {"org.apache.hadoop.mapreduce.lib.output.TextOutputFormat",
                      "org.apache.hadoop.mapred.TextOutputFormat"}}), "", fixed_output},
      {"mapreduce.output.basename", {}, only({"part"}), "", fixed_output},
      {"mapreduce.multipleoutputs", {}, never, "", fixed_output},
      {"mapreduce.fileoutputcommitter.marksuccessfuljobs", {}, only({"true"}), "", fixed_output},
      {"mapreduce.output.lazyoutputformat.outputformat", {"mapred.lazy.output.format"},
       never, "", "Use Streaming's -lazyOutput."},

      // Refused: what the command line says
      {"mapreduce.input.fileinputformat.inputdir", {"mapred.input.dir"},
       never, "", "Name the input on the command line."},
      {"mapreduce.output.fileoutputformat.outputdir", {"mapred.output.dir"},
       never, "", "Name the output on the command line."},
      {"stream.map.streamprocessor", {}, never, "", "Use -mapper."},
      {"stream.combine.streamprocessor", {}, never, "", "Use -combiner."},
      {"stream.reduce.streamprocessor", {}, never, "", "Use -reducer."},
      {"stream.addenvironment", {}, never, "", "Use -cmdenv."},
  };
}
// clang-format on

}  // namespace

std::span<const Setting> setting_table() {
  static const std::vector<Setting> table = make_table();
  return table;
}

}  // namespace splitmr
