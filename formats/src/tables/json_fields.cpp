#include "tables/json_fields.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <splitmr/detail/short_text.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "text/vectors.h"

// The walk is recursive. In a build for debugging, inlining makes its frames so large that a deeply
// nested line would overflow the stack.
#if defined(NDEBUG)
#define SPLITMR_INLINE [[gnu::always_inline]]
#else
#define SPLITMR_INLINE
#endif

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

// The next \u whose backslash is not itself escaped. Prose has a \n on every line, so this does not
// stop at each backslash (words-jsonl in bench/). `text` must have 64 bytes after it.
std::size_t find_unicode_escape(std::string_view text, std::size_t at) {
  return with_vectors([&]<class Set>(Set /*set*/) {
    while (at < text.size()) {
      const std::uint64_t found = Set::find(&text[at], '\\') & Set::find(&text[at] + 1, 'u');
      at += found == 0 ? 64 : std::countr_zero(found);
      if (found == 0 || at >= text.size()) continue;
      if ((at - text.find_last_not_of('\\', at)) % 2 == 1) break;
      at += 2;
    }
    return at;
  });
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
  for (std::size_t at = 0; (at = find_unicode_escape(text, at)) < text.size(); at += 2) {
    const unsigned half = half_at(at);
    if (half == 0xD800 && half_at(at + 6) == 0xDC00) {
      at += 10;
    } else if (half == 0xD800 || half == 0xDC00) {
      std::string_view("fffd").copy(&bytes[at + 2], 4);
    }
  }
}

}  // namespace

// Visits every value, since the library checks only what is asked for.
class JsonWalk {
 public:
  // `cells` has a row for each line.
  void read(std::span<const std::string_view> lines, std::span<const std::string> paths,
            std::span<std::string_view> cells) try {
    paths_ = paths;
    std::ranges::fill(cells, std::string_view());
    routes_.resize(paths.size());  // A stale one can only clear a cell that is null.
    // A match goes one level down for each dot in its path.
    std::size_t most_matches = 0;
    for (const std::string& path : paths) most_matches += path.size() + 2;
    matches_.resize(std::max(matches_.size(), most_matches));
    Level top{0, paths.size()};
    for (std::size_t i = 0; i < paths.size(); ++i) {
      matches_[i] = {i};
      top.initials |= initial_bit(paths[i][0]);
    }
    std::size_t count = 0;
    for (json::value value : parse(lines)) {
      if (count == lines.size()) refuse("it is not one value");
      line_ = lines[count];
      cells_ = cells.subspan(count++ * paths.size(), paths.size());
      const char* const token_end = value.raw_json_token().end();
      visit(value, 0, top);
      // The walk reads a number or a word where it lies, so the library has not moved past it.
      const char* const end = std::max(document_.current_location().value(), token_end);
      if (*end == '{') refuse("it holds several objects, with no line ends between them");
      if (end != copy_ + line_.size()) refuse("it is not one value");
      copy_ = end + 1;
    }
    if (count < lines.size() || document_.current_location().error() != simdjson::OUT_OF_BOUNDS)
      refuse("it is not one value");
  } catch (const simdjson::simdjson_error& error) {
    const std::string_view what = error.what();
    refuse(what.substr(0, what.find_last_not_of('.') + 1));
  }

  void list(std::string_view line, const std::function<void(const std::string&)>& found) try {
    std::string path;
    for (json::value value : parse({&line, 1})) list(value, path, 0, found);
  } catch (const simdjson::simdjson_error&) {
    return;  // The fault is reported when the line is read as a record.
  }

 private:
  // A path that the keys above a value spell the start of.
  struct Match {
    std::size_t path;
    std::size_t length = 0;   // that is matched, with the dot after it
    std::uint64_t route = 0;  // a bit for each length at which a key ended
  };

  // The matches that a value has, which are matches_[first] up to matches_[last].
  struct Level {
    std::size_t first;
    std::size_t last;
    std::uint64_t initials = 0;  // an initial_bit() for each key that could continue one
  };

  static std::uint64_t initial_bit(char c) { return std::uint64_t{1} << (c & 63); }

  // The lines become the items of one array. So a line that is one number or string is a value
  // like any other, and the library indexes them all in one pass.
  json::array parse(std::span<const std::string_view> lines) {
    line_ = lines.front();
    std::size_t size = 1;
    for (const std::string_view line : lines) size += line.size() + 1;
    text_.resize(std::max(text_.size(), size + simdjson::SIMDJSON_PADDING + 64), '[');
    copy_ = end_ = &text_[1];
    for (const std::string_view line : lines) {
      end_ += line.copy(end_, line.size());
      *end_++ = ',';
    }
    end_[-1] = ']';
    replace_lone_surrogates({&text_[1], end_});
    backslash_ = text_.data();
    document_ = parser_.iterate(text_.data(), size, text_.size());
    return document_.get_array();
  }

  // Whether there is a backslash in [start, end). Calls come in the order of the text.
  [[gnu::always_inline]] bool has_escape(const char* start, const char* end) {
    if (backslash_ < start) [[unlikely]] {
      const std::string_view rest(start, end_);
      backslash_ = start + std::min(rest.find('\\'), rest.size());
    }
    return backslash_ < end;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw BadRecord(
        fmt::format(
            "the line is not valid JSON ({}): {}. If the file has values that span lines or share "
            "one, `jq -c . FILE` gives each a line. --bad-rows skip leaves out such lines.",
            cause, printable(line_.substr(0, 100))),
        "the line is not valid JSON.");
  }

  std::string_view as_written(std::string_view token) const {
    return line_.substr(std::min<std::size_t>(token.data() - copy_, line_.size()), token.size());
  }

  // Visits the value of `key`, which lies in a value that has the matches `outer`.
  SPLITMR_INLINE void descend(std::string_view key, json::value value, int depth,
                              const Level& outer) {
    Level level{outer.last, outer.last};
    for (std::size_t i = outer.first; i < outer.last; ++i) {
      const Match& match = matches_[i];
      const std::string_view path = paths_[match.path];
      const std::size_t end = match.length + key.size();
      if (end > path.size() || (end < path.size() && path[end] != '.') ||
          !std::equal(key.begin(), key.end(), path.begin() + match.length, std::equal_to<>()))
        continue;
      // Of two keys with one name, the last wins, with all that lies under it.
      const std::uint64_t route = match.route | std::uint64_t{1} << end % 64;
      if ((routes_[match.path] & route) == route) cells_[match.path] = {};
      matches_[level.last++] = {match.path, end + 1, route};
      if (end < path.size()) level.initials |= initial_bit(paths_[match.path][end + 1]);
    }
    const std::string_view text = visit(value, depth + 1, level);
    for (std::size_t i = level.first; i < level.last; ++i) {
      const Match& match = matches_[i];
      if (match.length <= paths_[match.path].size()) continue;
      cells_[match.path] = text;
      routes_[match.path] = match.route;
    }
  }

  // Returns the value's text.
  SPLITMR_INLINE std::string_view visit(json::value value, int depth, const Level& level) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      if (has_escape(token.begin(), token.end())) return value.get_string().value();
      value.get_raw_json_string().value();
      const std::string_view quoted = trimmed(token);
      return {quoted.data() + 1, quoted.size() - 2};
    }
    if (token.starts_with('{') || token.starts_with('['))
      return visit_container(value, depth, level);
    const std::string_view word = trimmed(token);
    if (is_number(word) || is_word(word)) return word;
    if (word != "null") refuse(fmt::format("{} is no value", printable(word.substr(0, 20))));
    return "";
  }

  std::string_view visit_container(json::value value, int depth, const Level& level) {
    if (depth >= deepest) refuse(fmt::format("it is nested more than {} deep", deepest));
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
      for (json::field field : value.get_object()) {
        const char* const raw_key = field.key().raw();
        const char* const item = field.value().raw_json_token().data();
        if (has_escape(raw_key, item)) [[unlikely]] {
          const std::string_view key = field.unescaped_key();
          descend(key, field.value(), depth, level);
        } else if ((level.initials & initial_bit(*raw_key)) != 0 || *raw_key == '"') {
          const std::size_t length = find_byte({raw_key, item}, [](Bytes16 b) { return b == '"'; });
          descend({raw_key, length}, field.value(), depth, level);
        } else {  // Most keys are on no path, which their first byte shows.
          visit(field.value(), depth + 1, {level.last, level.last});
        }
      }
    } else {
      std::size_t number = 0;
      for (json::value item : value.get_array()) {
        if (level.first < level.last) {
          descend(std::to_string(++number), item, depth, level);
        } else {
          visit(item, depth + 1, level);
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
  std::string text_;
  char* end_ = nullptr;              // of the array in text_
  const char* backslash_ = nullptr;  // the next in text_, if it is not behind the walk
  std::string_view line_;            // that is being visited
  const char* copy_ = nullptr;       // of that line, in text_
  std::span<const std::string> paths_;
  std::span<std::string_view> cells_;
  std::vector<std::uint64_t> routes_;  // by which each cell was found
  std::vector<Match> matches_;         // a stack of Levels
};

namespace {

JsonWalk& own_walk() {
  thread_local JsonWalk walk;
  return walk;
}

}  // namespace

void read_json(std::string_view line, std::span<const std::string> paths,
               std::span<std::string_view> cells, std::string& text) {
  if (line.size() < long_line) return own_walk().read({&line, 1}, paths, cells);
  JsonWalk walk;
  walk.read({&line, 1}, paths, cells);
  text.clear();
  for (const std::string_view cell : cells) text += cell;
  for (const char* next = text.data(); std::string_view & cell : cells) {
    if (cell.data() != nullptr) cell = {std::exchange(next, next + cell.size()), cell.size()};
  }
}

JsonLines::JsonLines() : walk_(std::make_unique<JsonWalk>()) {}
JsonLines::~JsonLines() = default;

bool JsonLines::read(std::span<const std::string_view> lines, std::span<const std::string> paths,
                     std::span<std::string_view> cells) try {
  walk_->read(lines, paths, cells);
  return true;
} catch (const BadRecord&) {
  return false;
}

void list_json_paths(std::string_view line, const std::function<void(const std::string&)>& found) {
  line.size() < long_line ? own_walk().list(line, found) : JsonWalk().list(line, found);
}

}  // namespace splitmr
