// The order of GNU's `sort -V`, in which file-2.txt comes before file-10.txt.
//
// The rules are those of "Version sort ordering" in the coreutils manual. A text is read as runs of
// non-digits and runs of digits in turn. Names are compared without their suffixes first, such as
// .tar.gz, and whole only if that is a tie.
#include <splitmr/detail/sort_bytes.h>

#include <algorithm>

#include "keys/key_text.h"

namespace splitmr {
namespace {

// The first byte of a key.
enum Kind : char { empty, dot, two_dots, hidden_name, other_name };

// In a run of non-digits, a letter stands for itself, between end_of_run and other_byte.
constexpr char tilde = 1;
constexpr char end_of_run = 2;
constexpr char other_byte = '\x7F';  // The byte itself follows.

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// The suffix is the longest match of (\.[A-Za-z~][A-Za-z0-9~]*)*$
std::string_view without_suffix(std::string_view name) {
  for (std::size_t at; (at = name.rfind('.')) != name.npos; name = name.substr(0, at)) {
    const std::string_view word = name.substr(at + 1);
    const auto fits = [](char c) { return is_letter(c) || is_digit(c) || c == '~'; };
    if (word.empty() || is_digit(word.front()) || !std::ranges::all_of(word, fits)) break;
  }
  return name;
}

void append_runs(std::string& bytes, std::string_view rest) {
  do {
    for (; !rest.empty() && !is_digit(rest.front()); rest.remove_prefix(1)) {
      const char c = rest.front();
      if (c != '~' && !is_letter(c)) bytes += other_byte;
      bytes += c == '~' ? tilde : c;
    }
    bytes += end_of_run;
    while (take(rest, '0')) {
    }
    const std::string_view number = take_digits(rest);
    detail::encode_field(bytes, number.size());
    bytes += number;
  } while (!rest.empty());
  bytes += end_of_run;
}

}  // namespace

void append_version(std::string& bytes, std::string_view text) {
  const Kind kind = text.empty()          ? empty
                    : text == "."         ? dot
                    : text == ".."        ? two_dots
                    : text.front() == '.' ? hidden_name
                                          : other_name;
  bytes.push_back(kind);
  append_runs(bytes, without_suffix(text));
  append_runs(bytes, text);
}

}  // namespace splitmr
