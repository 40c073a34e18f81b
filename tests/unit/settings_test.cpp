// Settings as the command line gives them: numbers, spellings, refusals and near misses.
#include <fmt/format.h>

#include "settings_checks.h"

namespace splitmr {
namespace {

TEST(Numbers, AreWrittenAsHadoopTakesThem) {
  const std::map<std::string_view, std::int64_t> sizes = {{"1.5g", 3 << 29},
                                                          {".5k", 512},
                                                          {"-0.1k", -102},
                                                          {"050", 50},
                                                          {" 40\t", 40},
                                                          {"+7", 7},
                                                          {"-1", -1},
                                                          {"0x20", 32},
                                                          {"-0X1e", -30},
                                                          {"2K", 2048},
                                                          {"64mb", 64 << 20},
                                                          {"1GiB", 1 << 30},
                                                          {"1t", 1LL << 40},
                                                          {"1p", 1LL << 50},
                                                          {"7e", 7LL << 60},
                                                          {"-8e", INT64_MIN},
                                                          {"9223372036854775807", INT64_MAX}};
  for (const auto& [text, size] : sizes) EXPECT_EQ(parse_size(text, "--memory"), size) << text;
  EXPECT_EQ(parse_number("0x10", "--top", 16, 16), 16);
}

TEST(Numbers, AnythingElseIsRefusedByName) {
  for (const char* text : {"", " ", "k", "-", "0x", "12q", "12abc", "1.5", "1.5b", ".g", "1.2.3k",
                           "0x1.8k", "1 k", "1ki", "--1", "0x-1", "0x1k"}) {
    EXPECT_TRUE(holds(refusal([&] { parse_size(text, "--memory"); }), "not a size")) << text;
  }
  for (const char* text : {"8e", "9223372036854775808", "18446744073709551617", "-9e"}) {
    EXPECT_TRUE(holds(refusal([&] { parse_size(text, "--memory"); }), "out of range")) << text;
  }
  EXPECT_TRUE(holds(refusal([] { parse_number("1k", "--top", 1, 5000); }), "--top is \"1k\""));
  EXPECT_TRUE(holds(refusal([] { parse_number("0", "--top", 1, 9); }), "from 1 to 9"));
}

TEST(Settings, TheLastValueWinsInAnySpellingEvenOverABadOne) {
  Settings settings = with(keys::block_size, "lots");
  settings.set("dfs.block.size", "1k");
  settings.set("fs.local.block.size", "2k");
  EXPECT_EQ(settings.check(), Notices{});
  EXPECT_EQ(settings.number(keys::block_size), 2048);
  EXPECT_EQ(settings.number("dfs.block.size"), 2048);
  EXPECT_TRUE(settings.is_set(keys::block_size));
  EXPECT_FALSE(settings.is_set(keys::reduces));
}

TEST(Settings, ADefaultComesBeforeTheFallback) {
  const Settings settings = with("my.buffer", "4k");
  EXPECT_EQ(settings.number(keys::reduces, 9), 1);
  EXPECT_EQ(settings.number(keys::record_length, 9), 9);
  EXPECT_EQ(settings.number("my.buffer", 9), 4096);
  EXPECT_EQ(settings.text("my.name", "none"), "none");
  EXPECT_TRUE(settings.flag(keys::ignore_key, true));
  EXPECT_EQ(settings.text(keys::compress_codec), "deflate");
}

TEST(Settings, TextFromTheCommandLineIsLiteral) {
  const std::string bytes = std::string(" ${user.name}\\n\xff") + '\0';
  EXPECT_EQ(with(keys::delimiter, bytes).text(keys::delimiter), bytes);
}

TEST(Settings, BadValuesAreRefusedUnderTheSpellingUsed) {
  const std::multimap<std::string_view, std::string_view> bad = {
      {keys::recursive, "yes"},      {keys::delimiter, ""},       {keys::output_separator, ""},
      {"mapred.reduce.tasks", "-1"}, {keys::reduces, "100001"},   {keys::lines_per_map, "0"},
      {"dfs.block.size", "0"},       {keys::record_length, "-1"}, {keys::max_split, "lots"},
      {keys::map_attempts, "0"}};
  for (const auto& [key, value] : bad) EXPECT_TRUE(holds(refusal_of(key, value), key));
  EXPECT_EQ(refusal_of(keys::reduces, "100000"), "");
  EXPECT_EQ(refusal_of(keys::max_split, "-1"), "");
  EXPECT_TRUE(with(keys::recursive, " TRUE ").flag(keys::recursive));
  EXPECT_LT(refusal_of(keys::reduces, std::string(100'000, 'x')).size(), 400);
  EXPECT_THROW(with(" ", "1"), UsageError);
}

TEST(Settings, AClassGoesByAnyOfItsNames) {
  for (const char* name :
       {"nline", "NLineInputFormat", "org.apache.hadoop.mapred.lib.NLineInputFormat",
        "\n org.apache.hadoop.mapreduce.lib.input.NLineInputFormat "}) {
    EXPECT_EQ(with(keys::input_format, name).text(keys::input_format), "nline");
  }
  for (const char* name : {"com.example.TextInputFormat", "SequenceFileInputFormat"}) {
    EXPECT_TRUE(holds(refusal_of(keys::input_format, name), name));
  }
}

TEST(Settings, AnUnknownCodecMattersOnlyUnderCompression) {
  Settings settings = with(keys::compress_codec, "org.apache.hadoop.io.compress.SnappyCodec");
  EXPECT_TRUE(is_one_notice(settings.check(), "has no effect"));
  settings.set("mapred.output.compress", "true");
  EXPECT_TRUE(holds(refusal([&] { settings.check(); }), "SnappyCodec"));
}

TEST(Settings, KeyFieldsAreOnlyForStreaming) {
  EXPECT_TRUE(holds(refusal_of(keys::comparator_options, "-nr"), "only for Streaming"));
  EXPECT_TRUE(holds(refusal_of(keys::partitioner, "keyfield"), "only for Streaming"));
  EXPECT_EQ(refusal_of(keys::partitioner, "KeyFieldBasedPartitioner", true), "");
  EXPECT_EQ(refusal_of(keys::partitioner, "HashPartitioner"), "");
}

TEST(Settings, AKeyThatWouldChangeTheResultIsRefusedUnlessItChangesNothing) {
  EXPECT_TRUE(holds(refusal_of("mapred.mapper.class", "Mine"), "mapred.mapper.class is \"Mine\""));
  EXPECT_TRUE(holds(refusal_of("stream.map.input", "typedbytes", true), "set it to text"));
  EXPECT_NE(refusal_of("mapreduce.map.failures.maxpercent", "5"), "");
  EXPECT_EQ(refusal_of("mapreduce.map.failures.maxpercent", "0"), "");
  EXPECT_EQ(refusal_of("mapred.output.format.class", "org.apache.hadoop.mapred.TextOutputFormat"),
            "");
  EXPECT_EQ(refusal_of("mapreduce.job.combine.class", ""), "");
}

TEST(Settings, ANearMissIsAskedAboutAndOtherKeysAreNot) {
  const std::map<std::string_view, std::string_view> slips = {
      {"mapreduce.job.reducers", keys::reduces},
      {"mapreduce.job.mpas", keys::maps},
      {"mapred.job.reduces", keys::reduces},
      {"DFS.BlockSize", keys::block_size},
      {"mapreduce_job_reduces", keys::reduces},
      {"mapred.reduce.task", "mapred.reduce.tasks"},
      {"textinputformat.record.delimeters", keys::delimiter},
      {"mapreduce.input.fileinputformat.split.max.size", keys::max_split}};
  for (const auto& [typed, meant] : slips) {
    EXPECT_TRUE(is_one_notice(with(typed, "1").check(), fmt::format("did you mean {}?", meant)));
  }
  for (const char* key : {"mapreduce.job.name", "mapreduce.job.tags", "mapreduce.job.jar",
                          "mapreduce.am.max-attempts", "file.blocksize", "my.own.setting", "x"}) {
    EXPECT_EQ(with(key, "1").check(), Notices{}) << key;
  }
}

}  // namespace
}  // namespace splitmr
