#include "tables/json_fields.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tables/json_tokens.h"

// The walk is recursive. In a build for debugging, inlining makes its frames so large that a deeply
// nested line would overflow the stack.
#if defined(NDEBUG)
#define SPLITMR_INLINE [[gnu::always_inline]]
#else
#define SPLITMR_INLINE
#endif

namespace splitmr {
namespace {

using NotJson = JsonTokens::NotJson;

constexpr int deepest = 500;
// The parser takes several times the size of a line, so a thread keeps none that a longer one grew.
constexpr std::size_t long_line = 128 << 10;

}  // namespace

// Checks every value, and keeps those that are on a path.
class JsonWalk {
 public:
  // Only whitespace lies between the lines. `cells` has a row for each.
  void read(std::span<const std::string_view> lines, std::span<const std::string> paths,
            std::span<std::string_view> cells) {
    if (nodes_.empty() || !std::ranges::equal(paths, paths_)) make_nodes(paths);
    text_ = {lines.front().begin(), lines.back().end()};
    tokens_.start(text_);
    for (auto cell = cells.begin(); const std::string_view line : lines) {
      for (Node& node : nodes_) node.text = {};
      visit(0, nodes_.data(), 0);
      for (const Node* node : wanted_) *cell++ = {node->text.data(), node->text.size()};
      const std::size_t end = line.end() - text_.begin();
      if (tokens_.position() < end && tokens_.peek() == '{')
        throw NotJson{"it holds several objects, with no line ends between them"};
      if (tokens_.position() < end || tokens_.last_end() > end)
        throw NotJson{"it is not one value"};
    }
  }

  void list(std::string_view line, const std::function<void(const std::string&)>& found) try {
    tokens_.start(line);
    std::string path;
    list(path, 0, found);
  } catch (const NotJson&) {
    return;  // The fault is reported when the line is read as a record.
  }

 private:
  // A path, or its start up to a dot. nodes_ is sorted, so the nodes below this one follow it.
  struct Node {
    std::string_view path;       // with a dot at its end, unless it is the root
    Node* end = nullptr;         // of those below it
    std::uint64_t initials = 0;  // an initial_bit() for each key that could lead to those
    std::string_view text;       // of its value in this line
    std::uint64_t route = 0;     // to that value: a bit for each length at which a key ended
  };

  static std::uint64_t initial_bit(char c) { return std::uint64_t{1} << (c & 63); }

  void make_nodes(std::span<const std::string> paths) {
    paths_.assign(paths.begin(), paths.end());
    dotted_ = paths_;
    std::set<std::string_view> starts{""};
    for (std::string& path : dotted_) {
      path += '.';
      for (std::size_t i = 0; i < path.size(); ++i) {
        if (path[i] == '.') starts.emplace(path.data(), i + 1);
      }
    }
    nodes_.clear();
    for (const std::string_view start : starts) nodes_.push_back({start});
    for (Node& node : nodes_) {
      for (node.end = &node + 1;
           node.end <= &nodes_.back() && node.end->path.starts_with(node.path); ++node.end)
        node.initials |= initial_bit(node.end->path[node.path.size()]);
    }
    wanted_.clear();
    for (const std::string_view path : dotted_)
      wanted_.push_back(&*std::ranges::lower_bound(nodes_, path, {}, &Node::path));
  }

  // Takes the value of `key`, which lies in that of `outer`. A key may itself hold dots.
  SPLITMR_INLINE void descend(std::string_view key, int depth, Node* outer, std::uint64_t route) {
    const std::size_t start = outer->path.size();
    for (Node* node = outer + 1; node != outer->end; ++node) {
      if (node->path.size() != start + key.size() + 1 ||
          key != std::string_view(node->path.data() + start, key.size()))
        continue;
      // Of two keys with one name, the last wins, with all that lies under it.
      route |= std::uint64_t{1} << node->path.size() % 64;
      for (Node& below : std::span(node + 1, node->end)) {
        if ((below.route & route) == route) below.text = {};
      }
      node->text = visit(depth + 1, node, route);
      node->route = route;
      return;
    }
    pass_over(depth + 1);
  }

  // Takes the next value, and returns its text.
  SPLITMR_INLINE std::string_view visit(int depth, Node* node, std::uint64_t route) {
    return tokens_.is_at_scalar() ? tokens_.take_scalar() : visit_container(depth, node, route);
  }

  // The last node has none below it, so it serves for a value that is on no path.
  SPLITMR_INLINE void pass_over(int depth) { visit(depth, &nodes_.back(), 0); }

  std::string_view visit_container(int depth, Node* node, std::uint64_t route) {
    if (depth >= deepest) throw NotJson{fmt::format("it is nested more than {} deep", deepest)};
    const std::size_t start = tokens_.position();
    const std::uint64_t initials = node->initials;
    if (tokens_.peek() == '{') {
      for (bool has_more = tokens_.open('}'); has_more; has_more = tokens_.go_on('}')) {
        // Most keys are on no path, which their first byte shows.
        const JsonTokens::Token name = tokens_.take_name();
        const char initial = tokens_.initial_of(name);
        if ((initials & initial_bit(initial)) != 0 || initial == '"' || tokens_.has_escape(name)) {
          descend(tokens_.string_at(name), depth, node, route);
        } else {
          pass_over(depth + 1);
        }
      }
    } else {
      std::size_t number = 0;
      for (bool has_more = tokens_.open(']'); has_more; has_more = tokens_.go_on(']'))
        initials != 0 ? descend(std::to_string(++number), depth, node, route)
                      : pass_over(depth + 1);
    }
    return {text_.data() + start, text_.data() + tokens_.last_end()};
  }

  void list(std::string& path, int depth, const std::function<void(const std::string&)>& found) {
    if (tokens_.is_at_scalar()) {
      tokens_.take_scalar();
      return;
    }
    if (depth >= deepest) throw NotJson{};
    const char end = tokens_.peek() == '{' ? '}' : ']';
    const std::size_t length = path.size();
    std::size_t number = 0;
    for (bool has_more = tokens_.open(end); has_more; has_more = tokens_.go_on(end)) {
      path.append(depth > 0 ? "." : "");
      found(end == ']' ? path += std::to_string(++number)
                       : path += tokens_.string_at(tokens_.take_name()));
      list(path, depth + 1, found);
      path.resize(length);
    }
  }

  JsonTokens tokens_;
  std::string_view text_;
  std::vector<std::string> paths_;
  std::vector<std::string> dotted_;  // each of those, with a dot at its end
  std::vector<Node> nodes_;
  std::vector<const Node*> wanted_;  // of each path
};

namespace {

JsonWalk& own_walk() {
  thread_local JsonWalk walk;
  return walk;
}

}  // namespace

void read_json(std::string_view line, std::span<const std::string> paths,
               std::span<std::string_view> cells, std::string& text) try {
  if (line.size() < long_line) return own_walk().read({&line, 1}, paths, cells);
  JsonWalk walk;
  walk.read({&line, 1}, paths, cells);
  text.clear();
  for (const std::string_view cell : cells) text += cell;
  for (const char* next = text.data(); std::string_view & cell : cells) {
    if (cell.data() != nullptr) cell = {std::exchange(next, next + cell.size()), cell.size()};
  }
} catch (const NotJson& fault) {
  throw BadRecord(
      fmt::format(
          "the line is not valid JSON ({}): {}. If the file has values that span lines or "
          "share one, `jq -c . FILE` gives each a line. --bad-rows skip leaves out such lines.",
          fault.cause, printable(line.substr(0, 100))),
      "the line is not valid JSON.");
}

JsonLines::JsonLines() : walk_(std::make_unique<JsonWalk>()) {}
JsonLines::~JsonLines() = default;

bool JsonLines::read(std::span<const std::string_view> lines, std::span<const std::string> paths,
                     std::span<std::string_view> cells) try {
  walk_->read(lines, paths, cells);
  return true;
} catch (const NotJson&) {
  return false;
}

void list_json_paths(std::string_view line, const std::function<void(const std::string&)>& found) {
  line.size() < long_line ? own_walk().list(line, found) : JsonWalk().list(line, found);
}

}  // namespace splitmr
