// Every record is read exactly once: in every format and codec, at any split and buffer size.
#include <gtest/gtest.h>
#include <splitmr/detail/compress.h>
#include <splitmr/table.h>

#include <algorithm>
#include <random>

#include "reading.h"
#include "scratch.h"

namespace {

using splitmr::Codec;

// Many short members, which for bzip2 are many blocks.
std::string packed(Codec codec, std::string_view text, std::mt19937& random) {
  if (codec == Codec::none) return std::string(text);
  std::string bytes;
  do {
    const std::string_view member = text.substr(0, random() % (codec == Codec::bzip2 ? 25 : 150));
    bytes += splitmr::compress(codec, {.text = std::string(member), .is_last = true});
    text.remove_prefix(member.size());
  } while (!text.empty());
  return bytes;
}

class EveryCodec : public testing::TestWithParam<Codec> {};

TEST_P(EveryCodec, GivesEachRecordOnceInEveryFormat) {
  const Codec codec = GetParam();
  const Scratch scratch;
  for (unsigned seed = 0; seed < (codec == Codec::none    ? 1500
                                  : codec == Codec::bzip2 ? 120
                                                          : 25);
       ++seed) {
    std::mt19937 random(seed);
    const std::string_view letters = seed % 3 == 0   ? "ab\r\n"
                                     : seed % 3 == 1 ? "aab"
                                                     : "aaaaaaaaaaaaaaab\t\n\r";
    const std::string text =
        (seed % 7 == 0 ? "\xEF\xBB\xBF" : "") + random_text(random, letters, 200);
    const std::string path =
        scratch.write("f" + std::string(codec_suffix(codec)), packed(codec, text, random));
    const splitmr::LineOptions lines{seed % 2 == 0 ? "" : random_text(random, letters, 5),
                                     seed % 5 == 0 ? 1 + random() % 12 : splitmr::unlimited};
    const std::int64_t split = (codec == Codec::bzip2 ? 30 : 1) + random() % (1 << random() % 8);
    const std::size_t buffer = 1 + random() % (1 << random() % 9);
    SCOPED_TRACE("seed " + std::to_string(seed));

    const auto expect = [&](const auto& format, const Records& expected) {
      const Records got = read_by_splits(path, *format, split, buffer);
      if (codec == Codec::bzip2) {  // Offsets are unknown past the first split.
        ASSERT_EQ(without_offsets(got), without_offsets(expected)) << format->name();
      } else {
        ASSERT_EQ(got, expected) << format->name();
      }
      if (!format->reads_blocks()) return;
      ASSERT_EQ(read_by_splits(path, *format, split, buffer, true), without_offsets(expected))
          << format->name();
    };
    expect(splitmr::text_format(lines), read_in_one_pass(text, lines));
    expect(splitmr::combine_format(lines), read_in_one_pass(text, lines));
    const Records plain_lines = read_in_one_pass(text, {"", lines.max_length});
    expect(splitmr::keyvalue_format(lines, "ab"), plain_lines);
    expect(splitmr::nline_format(lines, 1 + seed % 4), plain_lines);

    std::size_t length = 1 + random() % 9;
    while (text.size() % length != 0) --length;
    Records fixed;
    for (std::size_t at = 0; at < text.size(); at += length)
      fixed.emplace_back(at, text.substr(at, length));
    expect(splitmr::fixed_format(length), fixed);
    if (HasFailure()) return;
  }
}

INSTANTIATE_TEST_SUITE_P(Reading, EveryCodec,
                         testing::Values(Codec::none, Codec::gzip, Codec::deflate, Codec::bzip2,
                                         Codec::zstd, Codec::xz));

TEST(Reading, GivesNoRecordTwiceWhenCrEndsABuffer) {
  const Scratch scratch;
  const std::string path = scratch.write("f", "a\r\nb\r\nc\r\n");
  for (std::int64_t split = 1; split <= 9; ++split) {
    for (std::size_t buffer = 1; buffer <= 4; ++buffer) {
      EXPECT_EQ(read_by_splits(path, *splitmr::text_format(), split, buffer),
                (Records{{0, "a"}, {3, "b"}, {6, "c"}}));
    }
  }
}

TEST(Reading, FindsNoDelimiterInsideAByteOrderMark) {
  const Scratch scratch;
  const std::string text = "\xEF\xBB\xBF\xBF\xBFx\xEF\xBB\xBFy";
  const std::string path = scratch.write("f", text);
  for (const char* delimiter : {"\xEF\xBB\xBF", "\xBB\xBF", "\xBF", "\xBF\xBF"}) {
    for (std::int64_t split = 1; split < 8; ++split) {
      EXPECT_EQ(read_by_splits(path, *splitmr::text_format({delimiter}), split, 64),
                read_in_one_pass(text, {delimiter}));
    }
  }
}

TEST(Reading, WorksBeyondFourGibibytes) {
  const Scratch scratch;
  constexpr std::uint64_t far = std::uint64_t{5} << 30;
  const std::string path = scratch.write("sparse", "");
  std::filesystem::resize_file(path, far);
  std::ofstream(path, std::ios::app) << "\nfar\naway\n";
  const auto format = splitmr::text_format();
  const splitmr::Plan plan =
      splitmr::make_plan(splitmr::list_inputs({path}, {}), *format, {.max = 64});
  splitmr::ReadContext context;
  const splitmr::Split last = plan.split(plan.maps() - 1);
  const auto reader = format->open(last.chunks[0], context);
  Records records;
  for (splitmr::Record record; reader->next(record);)
    records.emplace_back(record.offset, record.text);
  EXPECT_EQ(records, (Records{{far + 1, "far"}, {far + 5, "away"}}));
}

// Threads wait for room in the order of their splits, so none may hold what an earlier one needs.
TEST(Csv, LetsAnotherReaderStartWhileOneWaitsForMemory) {
  const Scratch scratch;
  const auto format = splitmr::csv_format();
  const std::string path = scratch.write("a.csv", "n\n" + std::string(400'000, '\n') + "1\n");
  const splitmr::Plan plan =
      splitmr::make_plan(splitmr::list_inputs({path}, {}), *format, {.max = 300'000});
  int opened = 0;
  splitmr::ReadContext first;
  splitmr::ReadContext second{.large_record = 1000, .wait_for_memory = [&] {
                                opened += format->open(plan.split(0).chunks[0], first) ? 1 : 0;
                              }};
  format->open(plan.split(1).chunks[0], second);
  EXPECT_GT(opened, 0);
}

}  // namespace
