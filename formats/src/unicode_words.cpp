// Unicode's words. The text is cut at ASCII blanks, which no word crosses. A piece that is all
// ASCII needs only three of UAX #29's rules, applied here; any other piece goes to ICU.
#include "splitmr/unicode_words.h"

#include <fmt/core.h>
#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>

#include "splitmr/error.h"
#include "stray_bytes.h"

namespace splitmr {
namespace {

using Found = std::function<void(std::string_view)>;

// Normalising sorts the marks on a character, in time that grows with the square of their number.
constexpr int most_marks = 1000;

bool is_no_break_space(UChar32 c) { return c == 0x00A0 || c == 0x2007 || c == 0x202F; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Whether the punctuation at `at` is inside a word, as in "don't", "e.g" and "1,000.5".
bool joins_neighbours(std::string_view piece, size_t at) {
  if (at == 0 || at + 1 == piece.size()) return false;
  const char c = piece[at];
  if (is_digit(piece[at - 1]) && is_digit(piece[at + 1])) {
    return c == '.' || c == '\'' || c == ',' || c == ';';
  }
  return (c == '.' || c == '\'') && is_letter(piece[at - 1]) && is_letter(piece[at + 1]);
}

void ascii_words(std::string_view piece, std::string& word, const Found& found) {
  for (size_t at = 0; at < piece.size(); ++at) {
    word.clear();
    for (; at < piece.size(); ++at) {
      const char c = piece[at];
      if (is_letter(c)) {
        word += static_cast<char>(c | 0x20);
      } else if (is_digit(c) || c == '_' || joins_neighbours(piece, at)) {
        word += c;
      } else {
        break;
      }
    }
    if (word.find_first_not_of('_') != std::string::npos) found(word);
  }
}

// Finds words with ICU. It is costly to make and serves one thread.
class WordBreaker {
 public:
  WordBreaker() { check(); }

  void words(std::string_view piece, std::string& word, const Found& found) {
    // Composing first lets both spellings of an accent or a Korean syllable break alike.
    nfc_->normalize(decode(piece), text_, status_);
    check();
    tailor();
    breaks_->setText(tailored_);
    for (int32_t start = 0, end = 0; (end = breaks_->next()) != UBRK_DONE; start = end) {
      if (!holds_letter_or_digit(start, end)) continue;
      fold(text_.tempSubStringBetween(start, end), word);
      found(word);
    }
  }

 private:
  void check() {
    const UErrorCode status = std::exchange(status_, U_ZERO_ERROR);
    if (U_FAILURE(status)) {
      throw Error(fmt::format("ICU cannot find the words of this text: {}. Use --words hadoop.",
                              u_errorName(status)));
    }
  }

  icu::UnicodeString decode(std::string_view piece) const {
    icu::UnicodeString text;
    int marks = 0;
    for (size_t at = 0; at < piece.size();) {
      const UChar32 c = read_character(piece, at);
      marks = nfc_->hasBoundaryBefore(c) ? 0 : marks + 1;
      if (marks > most_marks) {
        throw Error("a character carries more than 1,000 combining marks. Use --words hadoop.");
      }
      text.append(c);
    }
    return text;
  }

  // Copies the text, with stand-ins for the characters that must break in another way than ICU's.
  // UAX #29 joins U+202F to a word, and versions of ICU disagree about ':' and '@'.
  void tailor() {
    tailored_ = text_;
    for (int32_t at = 0; at < text_.length(); ++at) {
      const UChar32 c = text_.char32At(at);
      if (is_stray_byte(c)) tailored_.setCharAt(at, u'x');
      if (is_no_break_space(c) || c == ':' || c == '@') tailored_.setCharAt(at, u' ');
    }
  }

  bool holds_letter_or_digit(int32_t start, int32_t end) const {
    constexpr uint32_t wanted = U_GC_L_MASK | U_GC_ND_MASK | U_GC_NL_MASK;
    for (int32_t at = start; at < end; ++at) {
      if ((U_GET_GC_MASK(tailored_.char32At(at)) & wanted) != 0) return true;
    }
    return false;
  }

  // Unicode's canonical caseless form: decompose, fold, compose.
  void fold(const icu::UnicodeString& original, std::string& word) {
    const auto folded = nfc_->normalize(nfd_->normalize(original, status_).foldCase(), status_);
    check();
    word.clear();
    for (int32_t at = 0; at < folded.length();) {
      const UChar32 c = folded.char32At(at);
      append_original(word, c);
      at += U16_LENGTH(c);
    }
  }

  UErrorCode status_ = U_ZERO_ERROR;
  const icu::Normalizer2* nfc_ = icu::Normalizer2::getNFCInstance(status_);
  const icu::Normalizer2* nfd_ = icu::Normalizer2::getNFDInstance(status_);
  std::unique_ptr<icu::BreakIterator> breaks_{
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status_)};
  icu::UnicodeString text_;
  icu::UnicodeString tailored_;
};

}  // namespace

void unicode_words(std::string_view text, const Found& found) {
  std::string word;
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    bool is_ascii = true;
    for (; end < text.size() && !is_blank(text[end]); ++end) is_ascii &= U8_IS_SINGLE(text[end]);
    const std::string_view piece = text.substr(start, end - start);
    if (is_ascii) {
      ascii_words(piece, word, found);
    } else {
      thread_local WordBreaker breaker;
      breaker.words(piece, word, found);
    }
  }
}

bool has_unicode_marks(std::string_view word) {
  // Accented Latin, Greek, most Cyrillic and Han lie in ranges that have neither, and their first
  // bytes tell so. Asking ICU about each letter took an eighth of a word count of Cyrillic.
  static constexpr auto may_start_one = [] {
    std::array<bool, 256> table{};
    for (const auto& [first, last] :
         {std::pair(0xC2, 0xC2), {0xCC, 0xCD}, {0xD2, 0xE3}, {0xEA, 0xFF}}) {
      for (int byte = first; byte <= last; ++byte) table[byte] = true;
    }
    return table;
  }();
  word.remove_prefix(skip_ascii(word, 0));
  if (std::ranges::none_of(word, [](char c) { return may_start_one[c & 0xFF]; })) return false;

  for (size_t at = 0; (at = skip_ascii(word, at)) < word.size();) {
    const UChar32 c = read_character(word, at);
    if (is_no_break_space(c) || (U_GET_GC_MASK(c) & U_GC_M_MASK) != 0) return true;
  }
  return false;
}

}  // namespace splitmr
