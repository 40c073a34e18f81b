// JSON's grammar, over a list of tokens. simdjson makes the list, checks the UTF-8 and decodes the
// strings. Its own parsers do not serve: the DOM refuses NaN and long numbers and loses a number's
// text, and On-Demand is slower when every value is checked (count-jsonl in bench/).
#pragma once

#include <splitmr/detail/short_text.h>

#include <memory>
#include <string>

namespace splitmr {

// Each fault throws a NotJson.
class JsonTokens {
 public:
  struct NotJson {
    std::string cause;
  };

  JsonTokens();
  ~JsonTokens();

  // Views of strings and words last until the next call.
  void start(std::string_view text);

  // The next token's first byte, and its place in the text. The end is a 0 just past the text.
  char peek() const { return text_[*next_]; }
  std::size_t position() const { return *next_; }
  // Where the token that was last taken ends.
  std::size_t last_end() const {
    std::size_t end = position();
    while (is_space(text_[end - 1])) --end;
    return end;
  }

  bool is_at_scalar() const { return peek() != '{' && peek() != '['; }

  // open() takes the start of an object or array, and go_on() takes what follows each of its
  // values. Both return whether a value comes next. `end` is } or ].
  [[gnu::always_inline]] bool open(char end) {
    ++next_;
    return !skip(end);
  }
  [[gnu::always_inline]] bool go_on(char end) {
    if (skip(',')) return true;
    if (!skip(end)) refuse(end == '}' ? "a comma or }" : "a comma or ]");
    return false;
  }

  using Token = const std::uint32_t*;
  // Takes a name in an object, and its colon.
  [[gnu::always_inline]] Token take_name() {
    const Token name = next_;
    if (!skip('"')) refuse("a name in double quotes");
    if (!skip(':')) refuse("a colon");
    return name;
  }

  // Takes a string, number or word, and returns its text. The text of null is empty.
  [[gnu::always_inline]] std::string_view take_scalar() {
    if (peek() == '"') return string_at(next_++);
    if (peek() == '\0') refuse("a value");
    const std::size_t start = *next_++;
    const std::string_view word(text_ + start, text_ + last_end());
    return is_simple_number(word) ? word : checked(word);
  }

  // Strings must be asked about in the order of the text.
  [[gnu::always_inline]] bool has_escape(Token string) {
    if (backslash_ < string[0]) [[unlikely]]
      backslash_ = copy_.find('\\', string[0]);
    return backslash_ < string[1];
  }
  // The byte after the opening quote.
  char initial_of(Token string) const { return text_[*string + 1]; }
  [[gnu::always_inline]] std::string_view string_at(Token string) {
    const char* end = text_ + string[1] - 1;
    while (*end != '"') --end;
    const std::string_view written(text_ + string[0] + 1, end);
    return has_escape(string) ? unescaped(written) : written;
  }

 private:
  static bool is_space(char c) {
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r');
  }

  // Most numbers are digits with at most one point. That is seen with no branch on their length.
  [[gnu::always_inline]] static bool is_simple_number(std::string_view word) {
    const Bytes16 bytes = load16(word.data());  // The copy has padding.
    const unsigned valid = (1U << std::min<std::size_t>(word.size(), 17)) - 1;
    const unsigned points = bits(bytes == '.') & valid;
    const unsigned digits = bits((bytes >= '0') & (bytes <= '9')) & valid;
    return (digits | points) == valid && (points & (points - 1)) == 0 && (digits & 1) != 0 &&
           points <= valid / 2 && (word[0] != '0' || (digits & 2) == 0);
  }

  [[gnu::always_inline]] bool skip(char token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }

  static std::string_view checked(std::string_view word);
  std::string_view unescaped(std::string_view written);
  [[noreturn]] void refuse(std::string_view missing) const;

  struct Library;
  std::unique_ptr<Library> library_;
  std::string copy_;  // of the text, with padding
  const char* text_ = nullptr;
  Token next_ = nullptr;
  std::size_t backslash_ = 0;  // the next one's place, unless that is behind the latest string
};

}  // namespace splitmr
