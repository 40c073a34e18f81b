// Text as characters: its words, its marks, and what may reach a terminal.
#include <gtest/gtest.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <cctype>

#include "scanning.h"
#include "text/stray_bytes.h"

namespace splitmr {
namespace {

TEST(UnicodeWords, AreTheSameWhateverThePunctuationCaseOrAccentForm) {
  EXPECT_EQ(words_of("Café, «CAFE\u0301» café\u202F! \u00A0café\u2007café"), Strings(5, "café"));
  EXPECT_EQ(words_of("Straße STRASSE ΟΔΟΣ οδος"), (Strings{"strasse", "strasse", "οδοσ", "οδοσ"}));
  EXPECT_EQ(words_of("한 \u1112\u1161\u11AB"), Strings(2, "한"));
}

TEST(UnicodeWords, KeepInnerPunctuationAndNeedALetterOrDigit) {
  EXPECT_EQ(words_of("Don't pay 1,000.50 -- a_b __ … 🙂 x-é:y@z"),
            (Strings{"don't", "pay", "1,000.50", "a_b", "x", "é", "y", "z"}));
}

TEST(UnicodeWords, KeepStrayBytesAsLetters) {
  EXPECT_EQ(words_of("Caf\xe9, caf\xe8 na\xefve \U00010400\xff"),
            (Strings{"caf\xe9", "caf\xe8", "na\xefve", "\U00010428\xff"}));
}

TEST(UnicodeWords, RefuseAnEndlessPileOfMarks) {
  EXPECT_EQ(words_of("x" + repeated("\u0301\u0323", 500)).size(), 1U);
  EXPECT_THROW(words_of("x" + repeated("\u0301\u0323", 500'000)), Error);
}

TEST(UnicodeWords, OfAsciiAreThoseThatIcuFinds) {
  Strings parts = Strings(40, "a");
  for (const char* common : {"Z", "7", ".", "'", ",", ";", "_"}) {
    parts.insert(parts.end(), 25, common);
  }
  for (int c = 0; c < 128; ++c) {
    if (!std::isspace(c)) parts.emplace_back(1, static_cast<char>(c));
  }
  Dice dice;
  for (int round = 0; round < 20'000; ++round) {
    // A soft hyphen is dropped, but sends the piece that it touches to ICU.
    const std::string text = dice.text(parts, 20);
    ASSERT_EQ(words_of(text), words_of(text + "\u00AD")) << text;
  }
}

TEST(UnicodeWords, OfAnyAlphabetAreThoseThatIcuFinds) {
  const Strings neighbours = {"a", "É", "ж", "7",      ".",      "’", ",",
                              "_", "«", "क", "\u094D", "\u0316", "\v"};
  Dice dice;
  for (UChar32 c = 0x80; c < 0x10000; c = c == 0xD7FF ? 0xE000 : c + 1) {
    std::string own;
    append_utf8(own, c);
    for (const std::string& text : {own, "a" + own + "a", "1" + own + "1", own + "\u094D",
                                    dice.text(neighbours, 3) + own + dice.text(neighbours, 3)}) {
      ASSERT_EQ(words_of(text), words_of(text + "\u00AD")) << text;
    }
  }
}

TEST(UnicodeWords, OfALongPieceAreThoseOfItsParts) {
  const Strings parts = {"a", "É", "e\u0301", "1",    ".",      "’",
                         "_", ",", "\xe9",    "日本", "\u00AD", "𐐀"};
  Dice dice;
  std::string joined;
  std::string apart;
  while (joined.size() < 1'000'000) {
    const std::string part = dice.text(parts, 30);
    joined += part + "/";
    apart += part + " ";
  }
  EXPECT_TRUE(words_of(joined) == words_of(apart));
  EXPECT_TRUE(words_of(repeated("É", 1'000'000)) == Strings{repeated("é", 1'000'000)});
}

TEST(UnicodeWords, DoNotDependOnWhereTheTextStarts) {
  const Strings expected = {"don't", "pay", "1,000.5",           "e.g", "café", "a_b",
                            "7",     "x",   std::string(70, 'q')};
  for (const int first : {0, 3000, 4030}) {
    for (int spaces = first; spaces < first + 130; ++spaces) {
      Strings found;
      unicode_words(std::string(spaces, ' ') + "Don't pay 1,000.5; e.g. CAFÉ _a_b_ 7.x " +
                        std::string(70, 'Q'),
                    into(found));
      ASSERT_EQ(found, expected) << spaces;
    }
  }
}

TEST(UnicodeWords, OfManyLinesAreThoseOfEachLine) {
  const Strings parts = {"a",  "É",    "\u0301", "1",    ".",   "'",      " ",      "\n",
                         "\r", "\r\n", "\xe9",   "日本", "ไทย", "\u200D", "\u202F", "\uFF9E"};
  Dice dice;
  for (int round = 0; round < 2000; ++round) {
    const std::string text = dice.text(parts, 30);
    Strings expected;
    for (const std::string& line : lines_of(text)) unicode_words(line, into(expected));
    ASSERT_EQ(words_of(text), expected) << text;
  }
}

TEST(UnicodeMarks, AreNoBreakSpacesAndCombiningMarks) {
  for (const char* word : {"a\u00A0b", "\u2007", "a_long_word\u202F", "e\u0301"}) {
    EXPECT_TRUE(has_unicode_marks(word)) << word;
  }
  for (const char* word : {"", "a_long_plain_word", "é日本", "\xa0", "\xcc"}) {
    EXPECT_FALSE(has_unicode_marks(word)) << word;
  }
  // U+2014 is no mark, but it keeps a word from being passed over by its first bytes.
  for (UChar32 c = 0x80; c < 0xD800; ++c) {
    std::string word;
    append_utf8(word, c);
    ASSERT_EQ(has_unicode_marks(word), has_unicode_marks(word + "\u2014")) << c;
  }
}

TEST(Printable, LetsNoControlCharacterThrough) {
  EXPECT_EQ(printable("caf\xC3\xA9 \"a\\b\""), "caf\xC3\xA9 \"a\\b\"");
  EXPECT_EQ(printable("\x1B[2J"), R"("\x1b[2J")");
  for (const std::string_view text :
       {"\xC2\x9B", "\x9B", "a\xC3", "\xE9\x1B[", "\xF0\n\n\n", "\x7F", "\xE2\x80\xAE"}) {
    const std::string shown = printable(text);
    EXPECT_TRUE(std::ranges::all_of(shown, [](char c) { return c >= ' ' && c <= '~'; })) << shown;
  }
  EXPECT_NE(printable("\xE9"), printable("\xE8"));
}

}  // namespace
}  // namespace splitmr
