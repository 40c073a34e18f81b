#include "streaming/shell_syntax.h"

#include <cctype>
#include <utility>

namespace splitmr::streaming {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool is_listed(std::string_view word, std::string_view list) {
  return !word.empty() && word.find(' ') == std::string_view::npos &&
         list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

bool is_assignment(std::string_view word) {
  std::size_t i = 0;
  while (i < word.size() && (std::isalnum(word[i] & 0xFF) != 0 || word[i] == '_')) ++i;
  return i > 0 && (word.substr(i).starts_with('=') || word.substr(i).starts_with("+="));
}

class Reader {
 public:
  explicit Reader(std::string_view command) : rest_(command) {}

  ShellSyntax read() {
    while (!rest_.empty()) {
      if (is_one_of(rest_.front(), " \t")) {
        rest_.remove_prefix(1);
      } else if (rest_.front() == '#') {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (is_one_of(rest_.front(), operators)) {
        read_operator();
      } else {
        read_word();
      }
    }
    if (!is_plain_) syntax_.plain_words.clear();
    return syntax_;
  }

 private:
  static constexpr std::string_view operators = "|&;()<>\n";

  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  void read_operator() {
    is_plain_ = false;
    const char c = take();
    if (c == '<' || c == '>') {
      if (c == '<' && rest_.starts_with('<')) is_understood_ = false;  // a here-document
      while (!rest_.empty() && is_one_of(rest_.front(), "<>&|")) take();
      expects_file_ = true;
      return;
    }
    if (c == '&' && rest_.starts_with('>')) return;
    if (is_one_of(c, "|&") && rest_.starts_with(c)) {
      read_and_or();
    } else if (c == '|') {
      follows_pipe_ = true;
    } else {
      is_certain_ = false;
    }
    expects_program_ = true;
    expects_file_ = false;
  }

  void read_and_or() {
    is_certain_ = false;
    const bool is_or = take() == '|';
    const std::size_t start = std::min(rest_.find_first_not_of(" \t\n"), rest_.size());
    const std::size_t end = std::min(rest_.find_first_of(" \t\n;)", start), rest_.size());
    if (is_or && is_listed(rest_.substr(start, end - start), " true : ")) {
      syntax_.ends_with_or_true = rest_.find_first_not_of(" \t\n;)}", end) == rest_.npos;
    } else if (is_in_pipeline_ && !is_in_condition_) {
      syntax_.chains_a_pipeline = true;
    }
  }

  // `word` starts a command, or ends a compound one, whose status is that of its last pipeline.
  void note_place(const std::string& word) {
    if (is_listed(word, " } done esac fi ")) return;
    is_in_pipeline_ = std::exchange(follows_pipe_, false);
    if (is_listed(word, " elif if until while ")) is_in_condition_ = true;
    if (is_listed(word, " do then ")) is_in_condition_ = false;
  }

  void read_word() {
    const std::string_view start = rest_;
    bool is_literal = true;
    const std::string word = take_word(is_literal);
    is_plain_ &= is_literal;
    syntax_.plain_words.push_back(word);

    const bool is_descriptor = !rest_.empty() && is_one_of(rest_.front(), "<>") &&
                               word.find_first_not_of("0123456789") == std::string::npos;
    if (std::exchange(expects_file_, false) || is_descriptor || !expects_program_) return;
    if (!follows_pipe_ || !is_assignment(start)) note_place(word);
    if (is_assignment(start)) {
      is_plain_ = false;
      if (word.starts_with("PATH")) is_certain_ = false;
    } else if (is_listed(word, " ! { do elif else exec if then time until while ")) {
      is_plain_ = is_certain_ = false;
    } else {
      expects_program_ = false;
      if (is_listed(word, " [[ case ")) is_certain_ = false;  // In a pattern, | is no pipe.
      const std::size_t next = rest_.find_first_not_of(" \t");
      const bool is_function = next != std::string_view::npos && rest_[next] == '(';
      if (is_literal && !is_function) syntax_.programs.push_back({word, is_certain_});
    }
  }

  // `is_literal` turns false if the shell would expand any of the word.
  std::string take_word(bool& is_literal) {
    std::string word;
    char quote = 0;
    while (!rest_.empty()) {
      if (quote == 0 && (is_one_of(rest_.front(), operators) || is_one_of(rest_.front(), " \t"))) {
        break;
      }
      const char c = take();
      if (quote == 0 ? is_one_of(c, "'\"") : c == quote) {
        quote = quote == 0 ? c : '\0';
      } else if (c == '\\' && quote != '\'' && !rest_.empty()) {
        if (quote != 0 && !is_one_of(rest_.front(), "$`\"\\\n")) word += c;
        if (rest_.front() == '\n') is_literal = false;
        word += take();
      } else {
        if (quote != '\'' && is_one_of(c, quote == 0 ? "$`*?[{~" : "$`")) is_literal = false;
        // These nest quotes and commands by rules of their own.
        if (quote != '\'' && (c == '`' || (c == '$' && rest_.find_first_of("({'") == 0))) {
          is_understood_ = is_certain_ = false;
        }
        word += c;
      }
    }
    if (quote != 0) is_literal = false;
    syntax_.has_open_quote = quote != 0 && is_understood_;
    return word;
  }

  std::string_view rest_;
  ShellSyntax syntax_;
  bool is_plain_ = true;
  bool is_understood_ = true;
  bool is_certain_ = true;
  bool expects_program_ = true;
  bool expects_file_ = false;
  bool follows_pipe_ = false;
  bool is_in_pipeline_ = false;
  bool is_in_condition_ = false;
};

}  // namespace

ShellSyntax read_shell_syntax(std::string_view command) { return Reader(command).read(); }

bool is_shell_builtin(std::string_view name) {
  return is_listed(name,
                   " . : alias builtin case cd command coproc declare echo enable eval exit export "
                   "false for function getopts hash kill let local mapfile popd printf pushd pwd "
                   "read readarray readonly return select set shift shopt source test times trap "
                   "true type typeset ulimit umask unset wait ");
}

}  // namespace splitmr::streaming
