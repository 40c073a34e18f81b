// Patterns: what a regular expression finds in records and lines, and which names a glob matches.
#include <gtest/gtest.h>
#include <splitmr/error.h>

#include "files/glob.h"
#include "scanning.h"
#include "text/pattern_frames.h"
#include "text/pattern_regex.h"
#include "text/stray_bytes.h"

namespace splitmr {
namespace {

using namespace std::string_literals;

Strings in_record(const Pattern& pattern, std::string_view record) {
  Strings result;
  pattern.find(record, into(result));
  return result;
}

// What RE2 alone finds, with frames or without.
Strings found_by_re2(const PatternSource& source, Regex::Scope scope, const std::string& record) {
  Strings result;
  Regex(source, scope).find(escape_stray_bytes(record).value_or(record), 0, into(result));
  for (std::string& match : result) match = unescape_stray_bytes(match);
  return result;
}

std::string random_pattern(Dice& dice, int depth) {
  static const Strings atoms = {"a",        "b",       "ab",
                                "k",        "S",       "_",
                                " ",        "é",       "É",
                                "\xe9",     "\u212A",  "\n",
                                "\\r",      ".",       "[^a]",
                                "[ab]",     "[a\\n]",  "\\s",
                                "\\S",      "\\w",     "\\W",
                                "\\PL",     "[^\\S]",  "^",
                                "$",        "\\A",     "\\z",
                                "\\b",      "\\B",     "(?s:.)",
                                "(?-m:^)",  "(?m:$)",  "(?i:K)",
                                "(?:)",     "\\x00",   "[k-s]",
                                "[\\s\\S]", "\\Q.\\E", "[[:^alpha:]]",
                                "[aé]"};
  static const Strings repeats = {"*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", ""};
  if (depth == 0) return dice.one_of(atoms);
  std::string first = random_pattern(dice, depth - 1);
  switch (dice.below(6)) {
    case 0:
      return first;
    case 1:
      return "(" + first + ")" + dice.one_of(repeats);
    case 2:
      return "(" + first + "|" + random_pattern(dice, depth - 1) + ")";
    default:
      return first + random_pattern(dice, depth - 1);
  }
}

void expect_matches(std::string_view regex, std::string_view line, const Strings& expected,
                    PatternOptions options = {}) {
  const Pattern pattern(regex, options);
  EXPECT_EQ(in_record(pattern, line), expected) << regex;
  EXPECT_EQ(in_lines(pattern, line), expected) << regex;
}

void expect_refusal(std::string_view regex, std::string_view reason, PatternOptions options = {}) {
  try {
    const Pattern pattern(regex, options);
    ADD_FAILURE() << regex << " was accepted";
  } catch (const UsageError& error) {
    EXPECT_NE(std::string(error.what()).find(reason), std::string::npos) << error.what();
  }
}

TEST(Pattern, FindsMatchesFromLeftToRightAndPrefersTheFirstAlternative) {
  expect_matches("aa", "aaaaa", {"aa", "aa"});
  expect_matches("a|ab", "abab", {"a", "a"});
  expect_matches("<.+?>", "<a><b>", {"<a>", "<b>"});
  expect_matches("^a", "aaa", {"a"});
  expect_matches(R"(\bx)", "xx x", {"x", "x"});
}

TEST(Pattern, LeavesOutEmptyMatchesAndEmptyGroups) {
  expect_matches("[0-9]*", "a12é3", {"12", "3"});
  expect_matches("[0-9]*x?", "a12é3", {"12", "3"});
  expect_matches(R"(\Qab\E*)", "a abb", {"a", "abb"});
  expect_matches("", "abc", {});
  expect_matches("(a)=([0-9]*)|b", "a=1 a= b a=22", {"1", "22"}, {.group = 2});
}

TEST(Pattern, TakesCharactersOfUtf8AndFoldsTheirCase) {
  expect_matches("c.f.", "café", {"café"});
  expect_matches("ÉTÉ", "été Été ete", {"été", "Été"}, {.ignore_case = true});
  expect_matches("ask", "ASK a\u017F\u212A", {"ASK", "a\u017F\u212A"}, {.ignore_case = true});
}

TEST(Pattern, KeepsBothCasesOfAnAlternative) {
  expect_matches("[a-z]|[aA]", "aAB", {"a", "A"});
  expect_matches("xa|x(?i:a)", "xa xA", {"xa", "xA"});
  expect_matches(R"([]|[:digit:]|]|\|\||\Qa|b\E)", "(?:) ] a|b", {"]", "a|b"});
}

TEST(Pattern, TakesALiteralAsItIs) {
  expect_matches(R"(a.\C()", R"(ab\C( A.\C()", {R"(A.\C()"},
                 {.ignore_case = true, .is_literal = true});
}

TEST(Pattern, CountsAStrayByteAsOneCharacterAndKeepsIt) {
  expect_matches(R"(\S+)", "caf\xe9s \xed\xb3\xa9 \0\xf0\x9f"s,
                 {"caf\xe9s", "\xed\xb3\xa9", "\0\xf0\x9f"s});
  expect_matches("f.", "f\xe9 fé", {"f\xe9", "fé"});
  expect_matches("f\xe9", "f\xe9 f\xe8 fé", {"f\xe9"});
  expect_matches(R"(\x{DCE9})", "\xe8\xe9", {"\xe9"});
}

TEST(Pattern, KeepsStrayBytesAndLineEndsBesideUnicodeClasses) {
  expect_matches(R"(\w+\W.)", "é\xe9\xff", {"é\xe9\xff"});
  expect_matches(R"((\w+)=(\w+)\b)", "clé=été", {"été"}, {.group = 2});
  expect_matches(R"([a\d-z]+)", "ab४-z", {"a", "४-z"});
  expect_matches(R"(\w{1000})", repeated("é", 1001), {repeated("é", 1000)});
  EXPECT_EQ(in_record(Pattern(R"((?m)^\w+$)"), "é\n\nж ж\nü"), (Strings{"é", "ü"}));
}

TEST(Pattern, FindsInFramesWhatItFindsWithout) {
  // Neither meaning of \w, \d or \s takes the dash, which sends a record through the frames.
  const Strings parts = {"a", "b", "k", "S", "_", " ", "0", "1", "\n", "\v", ".", "{", "—", "\xe9"};
  const Strings extras = {"",      "",          "\\d",       "a{,2}",   "{01}", "\\060", "\\x{61}",
                          "\\pL+", "\\Qa.\\E?", "(?P<n>_)?", "[]\\w-]", "(?m)", "(?s)"};
  Dice dice;
  for (int round = 0; round < 2000; ++round) {
    const std::string regex = dice.one_of(extras) + random_pattern(dice, round % 4) + "|\\b\\B";
    const PatternSource source(regex, {.ignore_case = dice.below(3) == 0});
    const std::string text = dice.text(parts, 60) + "—" + dice.text(parts, 5);
    ASSERT_EQ(found_by_re2(source, Regex::Scope::unicode_record, text),
              found_by_re2(source, Regex::Scope::record, text))
        << testing::PrintToString(Strings{regex, text});
  }
}

TEST(Pattern, FindsWhatRe2AloneFinds) {
  const Strings plain = {"a", "b", "ab", "A", "k", "S", "_", " ", "0", "-", "{", "\n", "\v", ":"};
  Strings odd = {"é", "É", "\xe9", "\u212A", "\u017F", "\u0342", "µ", "α", "४", "\u00A0", "\u0378"};
  odd.insert(odd.end(), plain.begin(), plain.end());
  // PCRE2 would read most of these in another way, if they were not translated.
  const Strings extras = {
      "",        "",       "a{,2}",   "{01}",      "\\060",    "\\v",   "\\p{Greek}",
      "\\p{Lu}", "\\p{C}", "[\\d-z]", "[^\\W\\d]", "[\\W_-]+", "[:a:]", "[[:upper:]]",
      "[\\S^]",  "(?m)",   "(?i)",    "a*\\Q\\E+", "\\b?",     "\\D+?", "[^[:^alpha:]\\d]"};
  Dice dice;
  int fruitful = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string regex =
        dice.one_of(extras) + "(" + random_pattern(dice, round % 4) + ")" + dice.one_of(extras);
    const PatternOptions options = {.ignore_case = dice.below(3) == 0,
                                    .group = static_cast<int>(dice.below(2)),
                                    .is_ascii = dice.below(3) == 0};
    const Pattern pattern(regex, options);
    const PatternSource source(regex, options);
    const auto scope = !options.is_ascii && needs_frames(source.text) ? Regex::Scope::unicode_record
                                                                      : Regex::Scope::record;
    for (const Strings& parts : {plain, odd}) {
      const std::string text = dice.text(parts, 100);
      const Strings expected = found_by_re2(source, scope, text);
      ASSERT_EQ(in_record(pattern, text), expected) << testing::PrintToString(Strings{regex, text});
      fruitful += expected.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(fruitful, 300);
}

TEST(Pattern, FindsRunsOfOneClassAsItFindsAnyMatches) {
  const Strings pieces = {"a",
                          "Z",
                          "7",
                          " ",
                          "_",
                          "\n",
                          "\r\n",
                          "\0"s,
                          "\x7f",
                          "é",
                          "\u212A",
                          "\u4e2d",
                          "\uce2d",
                          "\U0001F600",
                          "\xe9",
                          "\xf0\x9f",
                          std::string(63, 'k'),
                          std::string(64, ' ')};
  Dice dice;
  for (const std::string one : {"[A-Za-z]", "\\w", "\\W", "\\S", "\\pL", ".", "[^a]", "[\\s\\S]",
                                "k", "é", "\\x{4e2d}", "\\x00"}) {
    for (const PatternOptions options :
         {PatternOptions{}, {.ignore_case = true}, {.is_ascii = true}}) {
      const Pattern runs(one + "+", options);
      const Pattern searched("(?:" + one + ")+", options);
      for (int round = 0; round < 40; ++round) {
        std::string text;
        for (std::size_t count = dice.below(80); count > 0; --count) text += dice.one_of(pieces);
        ASSERT_EQ(in_record(runs, text), in_record(searched, text)) << one;
        Strings by_runs;
        Strings by_search;
        runs.find_in_lines(text, into(by_runs));
        searched.find_in_lines(text, into(by_search));
        ASSERT_EQ(by_runs, by_search) << one;
      }
    }
  }
}

TEST(Pattern, GivesEveryCharacterTheSameClassInBothLibraries) {
  for (const char* regex : {R"(\w+)", R"(\d+)", R"(\s+)"}) {
    const Pattern pattern(regex);
    // Records are short, since one new character sends its whole record to RE2.
    std::string all;
    Strings found;
    for (UChar32 c = 1; c < 0x32400; c = c == 0xD7FF ? 0xE000 : c + 1) {
      std::string record;
      append_utf8(record, c);
      pattern.find(record, into(found));
      all += record + "-";
    }
    EXPECT_TRUE(found == found_by_re2({regex, {}}, Regex::Scope::unicode_record, all)) << regex;
  }
}

TEST(Pattern, LooksAroundAndRefersBack) {
  expect_matches(R"((?<=id=)\d+)", "id=12 x=3 id=४", {"12", "४"});
  expect_matches(R"(\b\w+\b(?! =))", "clé = été", {"été"});
  expect_matches("(?<!no )cat(?=s)", "no cats, cats, cat", {"cat"});
  expect_matches(R"(\b(\w+) \1\b)", "été été, the then", {"été été"});
  expect_matches(R"((?<q>['"]).*?\k<q>)", R"("it's" 'a')", {R"("it's")", "'a'"});
  expect_matches(R"((.)\18)", "aa8 ab8", {"aa8"});
  expect_matches("(?=(..))", "aéc", {"aé", "éc"}, {.group = 1});
  expect_matches("(?<=(.))", "aé", {"a", "é"}, {.group = 1});
  expect_matches(R"((.)\1(?=\xe9))", "\xe8\xe8é \xe8\xe9é", {"\xe8\xe8"});
  EXPECT_EQ(in_lines(Pattern(R"(a(?!\s))"), "a\na a\r\n"), (Strings{"a", "a"}));
}

TEST(Pattern, ReadsJavasOtherConstructs) {
  expect_matches("a++a|(?>b+)b|c?+d", "aaa bbb cd", {"cd"});
  expect_matches(R"([\u00e8-\u00E9]\e\cA\h[\hx])", "é\x1b\x01\u00a0\t", {"é\x1b\x01\u00a0\t"});
  expect_matches(R"(\X)", "e\u0301a", {"e\u0301", "a"});
  expect_matches("a{1001}", repeated("a", 2001), {repeated("a", 1001)});
  EXPECT_EQ(in_record(Pattern(R"(a\Rb|c\Z)"), "a\r\nb c\nc\n"), (Strings{"a\r\nb", "c"}));
  EXPECT_EQ(Pattern("(a)(?<b>b)(?=(?P<c>c))").group_names(), (Strings{"", "b", "c"}));
}

TEST(Pattern, CutsTextAsTheTokenizersOfLanguageModelsDo) {
  const std::string text = "I'LL pay  1234€, l'été\n\xff";
  EXPECT_EQ(
      in_record(
          Pattern(R"('(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)"),
          text),
      (Strings{"I", "'", "LL", " pay", " ", " 1234", "€,", " l", "'", "été", "\n", "\xff"}));
  EXPECT_EQ(in_record(Pattern(R"('(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3})"
                              R"(| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+)"),
                      text),
            (Strings{"I", "'LL", " pay", " ", " ", "123", "4", "€,", " l", "'été", "\n", "\xff"}));
}

TEST(Pattern, GivesTheGroupsOfTheFirstMatch) {
  // In the longest record, PCRE2 gives up before it gets to the match.
  for (const std::string& before : {""s, "é "s, "\xff "s, repeated("é", 100'000) + " "}) {
    const std::string record = before + "k=v\xe9 l=w";
    std::vector<std::string_view> groups(3, "stale");
    std::string room;
    ASSERT_TRUE(Pattern(R"((\w*\w)=(x)?(\S+))").first_match(record, groups, room));
    EXPECT_EQ(groups, (std::vector<std::string_view>{"k", "", "v\xe9"}));
    EXPECT_FALSE(Pattern(R"((\w*\w)=x)").first_match(record, {}, room));
  }
}

TEST(Pattern, FindsAnEmptyFirstMatchOnlyBetweenCharacters) {
  // U+0378 is unassigned, which sends a record to RE2.
  for (const std::string record : {"— é", "\u0378 é"}) {
    std::vector<std::string_view> groups(1);
    std::string room;
    ASSERT_TRUE(Pattern(R"(\b(.?))").first_match(record, groups, room));
    EXPECT_EQ(groups[0], "é");
  }
}

TEST(Pattern, TakesBracketsThatJavaWouldNotNest) {
  expect_matches(R"(\[[^[]*])", "[a]", {"[a]"});
  expect_matches(R"([[\]&]+)", "a[&]", {"[&]"});
  expect_matches("[[:alpha:]]]", "a]", {"a]"});
}

TEST(Pattern, CrossesALineEndOnlyInsideOneRecord) {
  const Pattern pattern(R"(a\s+b)");
  EXPECT_EQ(in_record(pattern, "a\r\nb"), Strings{"a\r\nb"});
  EXPECT_EQ(in_lines(pattern, "a\r\nb a\rb a\nb a b"), Strings{"a b"});
}

TEST(Pattern, ExplainsWhatItRefuses) {
  expect_refusal("(a", "missing )");
  expect_refusal("(?=a", "missing ).");
  expect_refusal(R"((a)\2)", "non-existent");
  expect_refusal("(?<=a+)b", "lookbehind");
  expect_refusal("a{2,1}", "out of order");
  expect_refusal("a{70000}", "too big");
  expect_refusal(R"((?=a)\K)", R"(\K)");
  expect_refusal(R"(\uD83D\uDE00)", R"(\u)");
  expect_refusal("(?=a)[a&&b]", "&&");
  expect_refusal("[a", "missing ]");
  expect_refusal("a\\", "trailing");
  expect_refusal(R"(a\C)", "cut characters");
  expect_refusal("(a)", "no group 2", {.group = 2});
  expect_refusal("(a)", "no group -1", {.group = -1});
}

TEST(Pattern, FinishesOnLinesThatDefeatBacktracking) {
  const std::string line = std::string(2'000'000, 'a') + "!b";
  expect_matches("(a+)+$", line, {});
  expect_matches("(a|aa)*b", line, {"b"});
  expect_matches("a*y", line, {});
  expect_matches(R"(\b(\w+)+$)", "é" + line, {"b"});
  // No one attempt of these is long enough for PCRE2's own limit.
  expect_matches("a?a+b", line, {});
  expect_matches("(?:a|.)" + repeated("(?:a|.)", 18) + "b", line, {repeated("a", 18) + "!b"});
  expect_matches("(?:a|.){19}b", line, {repeated("a", 18) + "!b"});
}

TEST(Pattern, FindsEachMatchOnceWhenRe2TakesOverInMidRecord) {
  for (const char* letter : {"a", "é"}) {
    const std::string record = "é1= b= " + repeated(letter, 5000) + " c=";
    EXPECT_EQ(in_record(Pattern(R"(\b(?:\w+)+=)"), record), (Strings{"é1=", "b=", "c="}));
  }
}

TEST(Pattern, GivesUpAloudWhenEveryMatchRereadsAHugeRecord) {
  EXPECT_THROW(in_lines(Pattern("x*y|x"), std::string(4'000'000, 'x')), Error);
}

TEST(Pattern, FindsInLinesWhatItFindsInEachLine) {
  const Strings plain = {"a", "b", "ab", "A", "k", "K", "s", "S", "_", " ", ".", "\n", "\n"};
  Strings odd = {"\r", "\r\n", "é", "É", "\xe9", "\xc3", "\u212A", "\u017F", "\0"s};
  odd.insert(odd.end(), plain.begin(), plain.end());
  Dice dice;
  int fruitful = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string regex = random_pattern(dice, 1 + round % 3);
    const bool has_group = regex.starts_with('(') && !regex.starts_with("(?");
    const Pattern pattern(regex, {.ignore_case = dice.below(3) == 0,
                                  .group = has_group && dice.below(2) == 0 ? 1 : 0});
    for (const Strings& parts : {plain, odd}) {
      const std::string text = dice.text(parts, round % 100 == 0 ? 20'000 : 150);
      Strings expected;
      for (const std::string& line : lines_of(text)) pattern.find(line, into(expected));
      ASSERT_EQ(in_lines(pattern, text), expected) << testing::PrintToString(Strings{regex, text});
      fruitful += expected.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(fruitful, 1000);
}

TEST(Glob, TakesAByteThatIsNotUtf8AsOneCharacter) {
  EXPECT_TRUE(Glob("caf?").matches("caf\xE9"));
  EXPECT_TRUE(Glob("*\xE9").matches("caf\xE9"));
  EXPECT_FALSE(Glob("*\xE9").matches("caf\xE8"));
  EXPECT_FALSE(Glob("*\xA9").matches("caf\xC3\xA9"));
}

TEST(Glob, NeitherBacktracksNorExpandsWithoutEnd) {
  std::string stars;
  std::string braces;
  for (int i = 0; i < 40; ++i) {
    stars += "a*";
    braces += "{a,b}";
  }
  EXPECT_FALSE(Glob(stars + "b").matches(std::string(255, 'a')));
  EXPECT_THROW(Glob{braces}, UsageError);
}

}  // namespace
}  // namespace splitmr
