// Each fast scanner gives what a plain one does, on one thread or on many.
#include <gtest/gtest.h>
#include <splitmr/decimal.h>
#include <splitmr/lines.h>
#include <splitmr/table.h>
#include <splitmr/words.h>

#include <thread>

#include "reading.h"
#include "scanning.h"
#include "scratch.h"
#include "text/vectors.h"

namespace splitmr {
namespace {

// Runs a test with each instruction set that this machine has.
class Vectors : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    if (GetParam() > best_instruction_set()) GTEST_SKIP() << "this machine lacks it";
    instruction_set = GetParam();
  }
  void TearDown() override { instruction_set = best_instruction_set(); }
};
INSTANTIATE_TEST_SUITE_P(Each, Vectors,
                         testing::Values(InstructionSet::portable, InstructionSet::avx2,
                                         InstructionSet::avx512));

TEST_P(Vectors, FindTheCellsOfATable) {
  const Scratch scratch;
  const Strings written = {"", "a", "5\" disk", "\"a,\n\"", "\"\"\"\"", std::string(70, 'x')};
  const Strings meant = {"", "a", "5\" disk", "a,\n", "\"", std::string(70, 'x')};
  Dice dice;
  for (const std::size_t kinds : {2, 6}) {
    std::string text;
    Strings expected;
    for (int cell = 0; cell < 30'000; ++cell) {
      const std::size_t kind = cell % 3 == 0 ? 1 : dice.below(kinds);
      text += written[kind] + (cell % 3 < 2 ? "," : dice.one_of({"\n", "\r\n"}));
      expected.push_back(meant[kind]);
    }
    const TableOptions options{.has_header = false, .fields = {"1", "2", "3"}};
    const auto format = csv_format(options);
    const Plan plan =
        make_plan(list_inputs({scratch.write("a.csv", text)}, {}), *format, {.max = 20'000});
    const Fields fields(options);
    Strings found;
    ReadContext context;
    Cells cells;
    for (std::uint64_t split = 0; split < plan.maps(); ++split) {
      const Chunk chunk = plan.split(split).chunks[0];
      const auto reader = format->open(chunk, context);
      for (Record record; reader->next(record) && fields.read(record, cells);) {
        for (std::size_t i = 0; i < 3; ++i) found.emplace_back(cells[i]);
      }
    }
    EXPECT_EQ(found, expected);
  }
}

TEST_P(Vectors, FindTheWordsAndLinesOfAPlainScan) {
  using namespace std::literals;
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const std::string_view letters = seed % 3 == 0   ? " \t\n\r\fab\v\0\x0E\x8D\xA0"sv
                                     : seed % 3 == 1 ? "a "sv
                                                     : "aaaaaaaaaaaaaaaaaaaaaaa "sv;
    std::string text = random_text(random, letters, seed % 2 == 0 ? 140 : 4000);
    if (seed % 10 == 0) text.resize(text.size() / 64 * 64);
    std::vector<std::string_view> expected;
    for (std::size_t start = 0;
         (start = text.find_first_not_of(" \t\n\r\f", start)) != text.npos;) {
      expected.push_back(
          std::string_view(text).substr(start, text.find_first_of(" \t\n\r\f", start) - start));
      start += expected.back().size();
    }
    std::vector<std::string_view> found;
    for (const std::string_view word : words(text)) found.push_back(word);
    ASSERT_EQ(found, expected) << "seed " << seed;
    ASSERT_EQ(count_lines(text), read_in_one_pass(text, {}).size()) << "seed " << seed;
  }
}

TEST(ByteMasks, AreTheSameWithoutSse2) {
  for (unsigned mask = 0; mask < 1 << 16; ++mask) {
    Bytes16 matches{};
    for (int i = 0; i < 16; ++i) matches[i] = (mask >> i & 1) != 0 ? -1 : 0;
    ASSERT_EQ(portable_bits(matches), mask);
  }
}

TEST(LineRange, GivesTheLinesThatTakeLineDoes) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text(random() % 300, 'a');
    const unsigned spread = 2 + random() % 90;
    for (char& c : text) c = "\r\na"[std::min<unsigned>(random() % spread, 2)];
    Strings expected;
    for (std::string_view rest = text; !rest.empty();) expected.emplace_back(take_line(rest));
    Strings found;
    for (const std::string_view line : LineRange(text)) found.emplace_back(line);
    ASSERT_EQ(found, expected) << testing::PrintToString(text);
  }
}

TEST(Decimal, IsTheSameWhenItIsParsedQuickly) {
  std::mt19937 random(1);
  for (int round = 0; round < 200'000; ++round) {
    std::string text(random() % 10, '0');
    for (char& c : text)
      c = random() % 8 != 0 ? "0123456789..-"[random() % 13] : static_cast<char>(random());
    const QuickDecimal quick = parse_quickly(text);
    const std::optional<Decimal> plain = parse_decimal(text);
    const bool is_easy = text.size() <= 8 && text.find_first_not_of("0123456789.-") == text.npos;
    ASSERT_EQ(quick.is_known, plain && is_easy && can_load(text.data(), 8)) << text;
    if (!quick.is_known) continue;
    ASSERT_EQ(std::pair(quick.digits, quick.exponent), std::pair(plain->digits, plain->exponent))
        << text;
  }
}

TEST(Scanners, ServeManyThreadsAtOnce) {
  const Pattern pattern("[a-zé]+_lock");
  const std::string text = repeated("É é_lock\n", 500);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      EXPECT_EQ(in_lines(pattern, text), Strings(500, "é_lock"));
      EXPECT_EQ(words_of(text).size(), 1000U);
    });
  }
}

}  // namespace
}  // namespace splitmr
