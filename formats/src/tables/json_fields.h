// Finding values in a line of JSON.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace splitmr {

// Checks all of `line`, and sets each cell to its path's value, or to a null view if there is none.
// A path is like "user.city", or "tags.1" for the first item of an array; a key may itself hold
// dots. The cells last while the line and `text` do, and until this thread's next call. Throws a
// BadRecord if the line is not one JSON value.
void read_json(std::string_view line, std::span<const std::string> paths,
               std::span<std::string_view> cells, std::string& text);

// The same for many short lines at once, which is faster (count-jsonl in bench/).
class JsonLines {
 public:
  JsonLines();
  ~JsonLines();

  // Only whitespace may lie between the lines. `cells` has a row for each. They last while the
  // lines do, and until the next call. Returns false if any line is not valid.
  bool read(std::span<const std::string_view> lines, std::span<const std::string> paths,
            std::span<std::string_view> cells);

 private:
  std::unique_ptr<class JsonWalk> walk_;
};

// Calls `found` with each path that `line` has, up to its first fault.
void list_json_paths(std::string_view line, const std::function<void(const std::string&)>& found);

}  // namespace splitmr
