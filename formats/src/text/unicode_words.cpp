// Unicode's words. The text is cut at ASCII whitespace, which no word crosses. ICU can find the
// words of any such piece, but slowly. A piece of ASCII needs only three of UAX #29's rules, which
// are applied here. So does a piece in most other alphabets, once a table has folded its letters.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/unicode_words.h>
#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "text/mask_runs.h"
#include "text/stray_bytes.h"

namespace splitmr {
namespace {

using Found = std::function<void(std::string_view)>;

// Normalising sorts the marks on a character, in time that grows with the square of their number.
constexpr int most_marks = 1000;
// ICU needs many times the size of its text, so it gets a window at a time. A word cannot be cut.
constexpr size_t window_bytes = 64 << 10;
constexpr int32_t longest_word = 1'000'000;
// A break this near a window's end may move once the next characters and their marks are seen.
constexpr int32_t unsettled = 8 * most_marks;

void check_length(size_t length) {
  if (length <= longest_word) return;
  throw Error::shareable("a word has more than 1,000,000 characters. Use --words hadoop.");
}

bool is_no_break_space(UChar32 c) { return c == 0x00A0 || c == 0x2007 || c == 0x202F; }
bool is_apostrophe(UChar32 c) { return c == 0x2018 || c == 0x2019 || c == 0x02BC || c == 0xFF07; }
// Soft hyphens, joiners, marks of direction and the like. The zero-width space separates words.
bool is_invisible(UChar32 c) {
  return c != 0x200B && u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0;
}
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
// In a simple piece, every byte that is not ASCII is part of a letter.
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || is_capital(c) || !U8_IS_SINGLE(c); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Marks the bytes of words: letters, digits, underscores, and the punctuation inside "don't", "e.g"
// and "1,000.5". `before` and `after` are the bytes around the 64.
std::uint64_t word_bytes(const char* bytes, char before, char after) {
  const std::uint64_t letters = mask64(
      bytes, [](Bytes16 b) { return (((b | 0x20) >= 'a') & ((b | 0x20) <= 'z')) | (b < 0); });
  const std::uint64_t digits = mask64(bytes, [](Bytes16 b) { return (b >= '0') & (b <= '9'); });
  const auto between = [&](std::uint64_t mask, bool (*is_one)(char)) {
    return (mask << 1 | std::uint64_t{is_one(before)}) &
           (mask >> 1 | std::uint64_t{is_one(after)} << 63);
  };
  const std::uint64_t in_words = mask64(bytes, [](Bytes16 b) { return (b == '.') | (b == '\''); });
  const std::uint64_t in_numbers =
      in_words | mask64(bytes, [](Bytes16 b) { return (b == ',') | (b == ';'); });
  return letters | digits | mask64(bytes, [](Bytes16 b) { return b == '_'; }) |
         (in_words & between(letters, is_letter)) | (in_numbers & between(digits, is_digit));
}

// `text` is ASCII, or from simplify().
void simple_words(std::string_view text, std::string& folded, const Found& found) {
  const auto mask_of = [&](const char* bytes, size_t base) {
    return word_bytes(bytes, base > 0 ? text[base - 1] : ' ',
                      base + 64 < text.size() ? text[base + 64] : ' ');
  };
  for_each_run(text, mask_of, [&](std::string_view word) {
    check_length(word.size());
    while (word.starts_with('_')) word.remove_prefix(1);
    while (word.ends_with('_')) word.remove_suffix(1);
    if (word.empty()) return;
    // Every word is folded, since whether it has a capital could not be predicted.
    if (folded.size() < word.size() + copy_slack) folded.resize(2 * word.size() + copy_slack);
    copy_short(word, folded.data());
    change_bytes(folded.data(), folded.data() + (word.size() + 15) / 16 * 16,
                 [](Bytes16 b) { return b | ((b >= 'A') & (b <= 'Z') & 0x20); });
    found({folded.data(), word.size()});
  });
}

// Unicode's canonical caseless form: decompose, fold, compose.
icu::UnicodeString caseless(const icu::UnicodeString& text, UErrorCode& status) {
  const icu::Normalizer2* const nfc = icu::Normalizer2::getNFCInstance(status);
  const icu::Normalizer2* const nfd = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status)) return {};
  return nfc->normalize(nfd->normalize(text, status).foldCase(), status);
}

// What a character becomes in a simple piece.
struct alignas(8) SimpleForm {
  enum Kind : std::uint8_t { unknown, needs_icu, letter, mark, punctuation };
  std::array<char, 4> bytes{};
  std::uint8_t size = 0;
  Kind kind = unknown;
  std::uint8_t combining_class = 0;
};

SimpleForm::Kind simple_kind(UChar32 c) {
  if (is_apostrophe(c) || is_no_break_space(c)) return SimpleForm::punctuation;
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(c, &status);
  const bool needs_dictionary = script == USCRIPT_HAN || script == USCRIPT_HIRAGANA ||
                                script == USCRIPT_HANGUL ||
                                u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
  const bool may_compose = u_getIntPropertyValue(c, UCHAR_NFC_QUICK_CHECK) != UNORM_YES;
  if (needs_dictionary || may_compose || is_invisible(c)) return SimpleForm::needs_icu;
  const auto is = [&](UWordBreakValues role, std::uint32_t categories) {
    return u_getIntPropertyValue(c, UCHAR_WORD_BREAK) == role &&
           (U_GET_GC_MASK(c) & categories) != 0;
  };
  if (is(U_WB_ALETTER, U_GC_L_MASK)) return SimpleForm::letter;
  if (is(U_WB_EXTEND, U_GC_M_MASK)) return SimpleForm::mark;
  return is(U_WB_OTHER, U_GC_P_MASK | U_GC_S_MASK) ? SimpleForm::punctuation
                                                   : SimpleForm::needs_icu;
}

SimpleForm look_up_simple_form(UChar32 c) {
  SimpleForm form = {{is_apostrophe(c) ? '\'' : ' '}, 1, simple_kind(c), u_getCombiningClass(c)};
  if (form.kind != SimpleForm::letter && form.kind != SimpleForm::mark) return form;
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString folded = caseless(icu::UnicodeString(c), status);
  // The ι that ῄ folds to goes after any marks that follow. Of such letters, only ß is common.
  if (U_FAILURE(status) || (folded.length() > 1 && c != U'ß'))
    return {.kind = SimpleForm::needs_icu};
  std::string bytes;
  for (int32_t at = 0; at < folded.length(); ++at) {
    if (simple_kind(folded[at]) != form.kind) return {.kind = SimpleForm::needs_icu};
    append_utf8(bytes, folded[at]);
  }
  form.size = static_cast<std::uint8_t>(bytes.copy(form.bytes.data(), form.bytes.size()));
  return form;
}

SimpleForm simple_form(UChar32 c) {
  // It is filled on demand, so that a short job does not wait for it.
  static constinit std::array<std::atomic<SimpleForm>, 0x10000> table{};
  if (c >= std::ssize(table)) return {.kind = SimpleForm::needs_icu};
  SimpleForm form = table[c].load(std::memory_order_relaxed);
  if (form.kind == SimpleForm::unknown) {
    form = look_up_simple_form(c);
    table[c].store(form, std::memory_order_relaxed);
  }
  return form;
}

// Writes the piece to `buffer` with its letters folded, and with ASCII for its other characters.
// Returns nothing if it needs ICU. This makes a word count of Russian five times as fast.
std::string_view simplify(std::string_view piece, std::span<char> buffer) {
  if (sizeof(SimpleForm::bytes) * piece.size() > buffer.size()) return {};
  size_t size = 0;
  std::uint8_t last_class = 0;
  for (size_t at = 0; at < piece.size();) {
    if (U8_IS_SINGLE(piece[at])) {
      buffer[size++] = piece[at++];
      last_class = 0;
      continue;
    }
    const SimpleForm form = simple_form(read_character(piece, at));
    if (form.kind == SimpleForm::needs_icu) return {};
    if (form.kind == SimpleForm::mark) {
      const bool is_out_of_order = form.combining_class != 0 && form.combining_class < last_class;
      if (size == 0 || !is_letter(buffer[size - 1]) || is_out_of_order) return {};
    }
    last_class = form.combining_class;
    std::memcpy(&buffer[size], form.bytes.data(), form.bytes.size());
    size += form.size;
  }
  return {buffer.data(), size};
}

// Finds words with ICU. It is costly to make and serves one thread.
class WordBreaker {
 public:
  WordBreaker() { check(); }

  void words(std::string_view piece, std::string& word, const Found& found) {
    text_.remove();
    marks_ = 0;
    while (!piece.empty()) {
      // Composing first lets both spellings of an accent or a Korean syllable break alike.
      nfc_->normalizeSecondAndAppend(text_, take_window(piece), status_);
      check();
      tailor();
      breaks_->setText(tailored_);
      const int32_t settled = text_.length() - (piece.empty() ? 0 : unsettled);
      int32_t start = 0;
      for (int32_t end = 0; (end = breaks_->next()) != UBRK_DONE; start = end) {
        if (end - start > longest_word) check_length(text_.countChar32(start, end - start));
        if (end > settled) break;
        if (!holds_letter_or_digit(start, end)) continue;
        fold(without_outer_underscores(start, end), word);
        found(word);
      }
      text_.remove(0, start);
    }
  }

 private:
  void check() {
    const UErrorCode status = std::exchange(status_, U_ZERO_ERROR);
    if (U_FAILURE(status)) {
      throw Error::shareable(fmt::format(
          "ICU cannot find the words of this text: {}. Use --words hadoop.", u_errorName(status)));
    }
  }

  icu::UnicodeString take_window(std::string_view& piece) {
    icu::UnicodeString text;
    size_t at = 0;
    while (at < std::min(piece.size(), window_bytes)) {
      const UChar32 c = read_character(piece, at);
      if (c >= 0x80 && is_invisible(c)) continue;
      marks_ = nfc_->hasBoundaryBefore(c) ? 0 : marks_ + 1;
      if (marks_ > most_marks) {
        throw Error::shareable(
            "a character carries more than 1,000 combining marks. Use --words hadoop.");
      }
      text.append(is_apostrophe(c) ? UChar32{'\''} : c);
    }
    piece.remove_prefix(at);
    return text;
  }

  // Copies the text, with stand-ins for the characters that must break in another way than ICU's.
  // UAX #29 joins U+202F to a word, and versions of ICU disagree about ':' and '@'.
  void tailor() {
    tailored_ = text_;
    for (int32_t at = 0; at < text_.length(); ++at) {
      const UChar32 c = text_.char32At(at);
      if (is_stray_byte(c)) tailored_.setCharAt(at, u'x');
      if (is_no_break_space(c) || c == ':' || c == '@') tailored_.setCharAt(at, u'!');
    }
  }

  bool holds_letter_or_digit(int32_t start, int32_t end) const {
    constexpr uint32_t wanted = U_GC_L_MASK | U_GC_ND_MASK | U_GC_NL_MASK;
    for (int32_t at = start; at < end; ++at) {
      if ((U_GET_GC_MASK(tailored_.char32At(at)) & wanted) != 0) return true;
    }
    return false;
  }

  // They mark _emphasis_, and only inside a word do they join, as in snake_case.
  icu::UnicodeString without_outer_underscores(int32_t start, int32_t end) const {
    while (u_charType(text_[start]) == U_CONNECTOR_PUNCTUATION) ++start;
    while (u_charType(text_[end - 1]) == U_CONNECTOR_PUNCTUATION) --end;
    return text_.tempSubStringBetween(start, end);
  }

  void fold(const icu::UnicodeString& original, std::string& word) {
    const icu::UnicodeString folded = caseless(original, status_);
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
  std::unique_ptr<icu::BreakIterator> breaks_{
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status_)};
  icu::UnicodeString text_;  // What the last window left unsettled, and then this window.
  icu::UnicodeString tailored_;
  int marks_ = 0;  // On the latest character.
};

}  // namespace

void unicode_words(std::string_view text, const Found& found) {
  std::string word;
  // Simple text gathers here, so that its words are found many at a time.
  constexpr size_t longest_simplified = 1024;
  std::array<char, 4 * longest_simplified> buffer;
  size_t used = 0;
  const auto flush = [&] {
    if (used > 0) simple_words({buffer.data(), std::exchange(used, 0)}, word, found);
  };
  const auto is_space = [](Bytes16 b) {
    return (b == ' ') | (b == '\n') | (b == '\t') | (b == '\f') | (b == '\r');
  };
  while (!text.empty()) {
    // ASCII, up to the piece that has the next other character.
    size_t start = skip_ascii(text, 0);
    const size_t end = start + find_byte(text.substr(start), is_space);
    while (start > 0 && start < text.size() && is_space(repeated(text[start - 1]))[0] == 0) --start;
    if (used + start + longest_simplified > buffer.size()) {
      flush();
      simple_words(text.substr(0, start), word, found);
    } else {
      used += text.copy(&buffer[used], start);
    }

    const std::string_view piece = text.substr(start, end - start);
    const size_t size = simplify(piece, std::span(buffer).subspan(used, longest_simplified)).size();
    used += size;
    if (size == 0 && !piece.empty()) {
      flush();
      thread_local WordBreaker breaker;
      breaker.words(piece, word, found);
    }
    text.remove_prefix(end);
  }
  flush();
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
