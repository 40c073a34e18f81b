#include "tables/json_fields.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <splitmr/detail/short_text.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace splitmr {
namespace {

namespace json = simdjson::ondemand;

constexpr int deepest = 500;
// The parser takes several times the size of a line, so a thread keeps none that a longer one grew.
constexpr std::size_t long_line = 128 << 10;

// The whitespace after a token is not part of it.
std::string_view trimmed(std::string_view token) {
  while (token.ends_with(' ') || token.ends_with('\t')) token.remove_suffix(1);
  return token;
}

// Any length and any size are valid, which is more than the library takes.
bool is_any_number(std::string_view text) {
  const auto take = [&](char a, char b) {
    const bool is_there = text.starts_with(a) || text.starts_with(b);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  const auto take_digits = [&] {
    const std::size_t size = text.size();
    while (!text.empty() && text[0] >= '0' && text[0] <= '9') text.remove_prefix(1);
    return text.size() < size;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (!take('e', 'E')) return text.empty();
  take('+', '-');
  return take_digits() && text.empty();
}

// Most numbers are digits with at most one point. That is seen with no branch on their length.
[[gnu::always_inline]] inline bool is_number(std::string_view text) {
  const char* const bytes = text.data();  // The parser's copy of the line has padding.
  const unsigned valid = (1U << std::min<std::size_t>(text.size(), 17)) - 1;
  const unsigned points = bits(load16(bytes) == '.') & valid;
  const unsigned digits = bits((load16(bytes) >= '0') & (load16(bytes) <= '9')) & valid;
  const bool is_simple = (digits | points) == valid && (points & (points - 1)) == 0 &&
                         (digits & 1) != 0 && points <= valid / 2 &&
                         (bytes[0] != '0' || (digits & 2) == 0);
  return is_simple || is_any_number(text);
}

// Python's json module writes the last three.
bool is_word(std::string_view text) {
  return text == "true" || text == "false" || text == "NaN" || text == "Infinity" ||
         text == "-Infinity";
}

// Half of a surrogate pair is valid JSON, but is no character, and the library refuses it. This
// rewrites each such escape as \ufffd, which has the same length.
void replace_lone_surrogates(std::span<char> bytes) {
  const std::string_view text(bytes.data(), bytes.size());
  const auto half_at = [&](std::size_t at) {
    unsigned code = 0;
    if (at + 6 <= text.size() && text.substr(at).starts_with("\\u"))
      std::from_chars(text.data() + at + 2, text.data() + at + 6, code, 16);
    return code & 0xFC00;
  };
  for (std::size_t at = 0; (at = text.find('\\', at)) != text.npos; at += 2) {
    const unsigned half = half_at(at);
    if (half == 0xD800 && half_at(at + 6) == 0xDC00) {
      at += 10;
    } else if (half == 0xD800 || half == 0xDC00) {
      std::string_view("fffd").copy(&bytes[at + 2], 4);
    }
  }
}

// Visits every value, since the library checks only what is asked for.
class Walk {
 public:
  void read(std::string_view line, std::span<const std::string> paths,
            std::span<std::string_view> cells) try {
    paths_ = paths;
    cells_ = cells;
    std::ranges::fill(cells, std::string_view());
    routes_.resize(paths.size());  // A stale one can only clear a cell that is null.
    matches_.resize(paths.size());
    for (std::size_t i = 0; i < paths.size(); ++i) matches_[i] = {i};
    int values = 0;
    for (json::value value : parse(line)) {
      visit(value, 0, 0);
      const std::string_view rest(document_.current_location().value(), &text_[1] + line.size());
      if (rest.starts_with('{')) refuse("it holds several objects, with no line ends between them");
      ++values;
    }
    if (values != 1 || document_.current_location().error() != simdjson::OUT_OF_BOUNDS)
      refuse("it is not one value");
  } catch (const simdjson::simdjson_error& error) {
    const std::string_view what = error.what();
    refuse(what.substr(0, what.find_last_not_of('.') + 1));
  }

  void list(std::string_view line, const std::function<void(const std::string&)>& found) try {
    std::string path;
    for (json::value value : parse(line)) list(value, path, 0, found);
  } catch (const simdjson::simdjson_error&) {
    return;  // Whoever reads the line as a record reports the fault.
  }

 private:
  // A path that the keys above a value spell the start of.
  struct Match {
    std::size_t path;
    std::size_t length = 0;   // that is matched, with the dot after it
    std::uint64_t route = 0;  // a bit for each length at which a key ended
  };

  // In brackets, a line that is one number or string is a value like any other.
  json::array parse(std::string_view line) {
    line_ = line;
    text_.resize(std::max(text_.size(), line.size() + 2 + simdjson::SIMDJSON_PADDING), '[');
    text_[1 + line.copy(&text_[1], line.size())] = ']';
    has_escapes_ = line.find('\\') != line.npos;
    if (has_escapes_) replace_lone_surrogates({&text_[1], line.size()});
    document_ = parser_.iterate(text_.data(), line.size() + 2, text_.size());
    return document_.get_array();
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw BadRecord(fmt::format(
        "the line is not valid JSON ({}): {}. If the file has values that span lines or share one, "
        "`jq -c . FILE` gives each a line. --bad-rows skip leaves out such lines.",
        cause, printable(line_.substr(0, 100))));
  }

  std::string_view as_written(std::string_view token) const {
    return line_.substr(token.data() - &text_[1], token.size());
  }

  bool may_match(char initial, std::size_t first) const {
    bool may = false;
    for (std::size_t i = first; i < matches_.size(); ++i) {
      const std::string& path = paths_[matches_[i].path];
      may |= path[std::min(matches_[i].length, path.size())] == initial;
    }
    return may || initial == '"';
  }

  // Visits the value of `key`. The matches of the value that holds it start at `first`.
  [[gnu::always_inline]] void descend(std::string_view key, json::value value, int depth,
                                      std::size_t first) {
    const std::size_t last = matches_.size();
    for (std::size_t i = first; i < last; ++i) {
      const Match match = matches_[i];
      const std::string_view path = paths_[match.path];
      const std::size_t end = match.length + key.size();
      if (end > path.size() || (end < path.size() && path[end] != '.') ||
          !std::equal(key.begin(), key.end(), path.begin() + match.length, std::equal_to<>()))
        continue;
      // Of two keys with one name, the last wins, with all that lies under it.
      const std::uint64_t route = match.route | std::uint64_t{1} << end % 64;
      if ((routes_[match.path] & route) == route) cells_[match.path] = {};
      matches_.push_back({match.path, end + 1, route});
    }
    const std::string_view text = visit(value, depth + 1, last);
    for (; matches_.size() > last; matches_.pop_back()) {
      const Match& match = matches_.back();
      if (match.length <= paths_[match.path].size()) continue;
      cells_[match.path] = text;
      routes_[match.path] = match.route;
    }
  }

  // Returns the value's text.
  [[gnu::always_inline]] std::string_view visit(json::value value, int depth, std::size_t first) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      if (has_escapes_ && token.find('\\') != token.npos) return value.get_string().value();
      value.get_raw_json_string().value();
      const std::string_view quoted = trimmed(token);
      return {quoted.data() + 1, quoted.size() - 2};
    }
    if (token.starts_with('{') || token.starts_with('['))
      return visit_container(value, depth, first);
    const std::string_view word = trimmed(token);
    if (is_number(word) || is_word(word)) return word;
    if (word != "null") refuse(fmt::format("{} is no value", printable(word.substr(0, 20))));
    return "";
  }

  std::string_view visit_container(json::value value, int depth, std::size_t first) {
    if (depth >= deepest) refuse(fmt::format("it is nested more than {} deep", deepest));
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
      for (json::field field : value.get_object()) {
        // Most keys are on no path, which their first byte shows.
        const char* const raw_key = field.key().raw();
        if (!has_escapes_ && !may_match(*raw_key, first)) {
          visit(field.value(), depth + 1, matches_.size());
          continue;
        }
        const std::string_view rest(raw_key, &text_[1] + line_.size());
        const std::string_view key =
            has_escapes_ ? field.unescaped_key().value()
                         : rest.substr(0, find_byte(rest, [](Bytes16 b) { return b == '"'; }));
        descend(key, field.value(), depth, first);
      }
    } else {
      std::size_t number = 0;
      for (json::value item : value.get_array()) {
        if (first < matches_.size()) {
          descend(std::to_string(++number), item, depth, first);
        } else {
          visit(item, depth + 1, first);
        }
      }
    }
    return as_written(trimmed({token.data(), document_.current_location().value()}));
  }

  static void list(json::value value, std::string& path, int depth,
                   const std::function<void(const std::string&)>& found) {
    const auto list_under = [&](std::string_view key, json::value item) {
      const std::size_t length = path.size();
      path.append(depth > 0 ? "." : "").append(key);
      found(path);
      if (depth < deepest) list(item, path, depth + 1, found);
      path.resize(length);
    };
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
      for (json::field field : value.get_object()) {
        const std::string_view key = field.unescaped_key();
        list_under(key, field.value());
      }
    } else if (token.starts_with('[')) {
      std::size_t number = 0;
      for (json::value item : value.get_array()) list_under(std::to_string(++number), item);
    }
  }

  json::parser parser_;
  json::document document_;
  std::string_view line_;
  std::string text_;
  bool has_escapes_ = false;
  std::span<const std::string> paths_;
  std::span<std::string_view> cells_;
  std::vector<std::uint64_t> routes_;  // by which each cell was found
  std::vector<Match> matches_;         // a stack, with those of the present value on top
};

Walk& own_walk() {
  thread_local Walk walk;
  return walk;
}

}  // namespace

void read_json(std::string_view line, std::span<const std::string> paths,
               std::span<std::string_view> cells, std::string& text) {
  if (line.size() < long_line) return own_walk().read(line, paths, cells);
  Walk walk;
  walk.read(line, paths, cells);
  text.clear();
  for (const std::string_view cell : cells) text += cell;
  for (const char* next = text.data(); std::string_view & cell : cells) {
    if (cell.data() != nullptr) cell = {std::exchange(next, next + cell.size()), cell.size()};
  }
}

void list_json_paths(std::string_view line, const std::function<void(const std::string&)>& found) {
  line.size() < long_line ? own_walk().list(line, found) : Walk().list(line, found);
}

}  // namespace splitmr
