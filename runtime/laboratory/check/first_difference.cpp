// Finds the first byte at which two outputs differ, and shows the line around it.
#include <splitmr/codec.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "laboratory/check/answers.h"

namespace splitmr {
namespace {

// How much of a line is shown on each side of a difference.
constexpr std::size_t context = 60;

class FileSource final : public Source {
 public:
  explicit FileSource(const std::string& path) : file_(File::open(path)) {}
  std::size_t read(std::span<char> into) override { return file_.read(into); }

 private:
  File file_;
};

class JoinedParts {
 public:
  explicit JoinedParts(std::span<const std::string> paths) : paths_(paths) {}

  // The next bytes; none at the end.
  std::string_view peek() {
    while (unread_.empty() && (part_ || open_next())) {
      unread_ = {buffer_.data(), part_->read(buffer_)};
      if (unread_.empty()) part_.reset();
    }
    return unread_;
  }
  void skip(std::size_t bytes) { unread_.remove_prefix(bytes); }

 private:
  bool open_next() {
    if (paths_.empty()) return false;
    const std::string& path = paths_.front();
    paths_ = paths_.subspan(1);
    part_ = decompress(codec_of(path), std::make_unique<FileSource>(path), path, unlimited);
    return true;
  }

  std::span<const std::string> paths_;
  std::unique_ptr<Source> part_;
  std::string buffer_ = std::string(64 << 10, '\0');
  std::string_view unread_;
};

// Quotes the line that differs. `start` holds its last bytes before the difference, and is longer
// than `context` only if the line began earlier still.
std::string finish_line(std::string_view start, JoinedParts& rest) {
  if (start.empty() && rest.peek().empty()) return "(the output has ended)";
  const bool is_cut = start.size() > context;
  std::string line(start.substr(is_cut ? 1 : 0));
  const auto has_more = [&] { return !rest.peek().empty() && rest.peek().front() != '\n'; };
  for (std::size_t i = 0; i < context && has_more(); ++i, rest.skip(1)) line += rest.peek().front();
  return (is_cut ? "..." : "") + in_quotes(is_cut || has_more() ? whole_characters(line) : line) +
         (has_more() ? "..." : "");
}

}  // namespace

std::optional<Difference> first_difference(const std::vector<std::string>& first,
                                           const std::vector<std::string>& second) {
  JoinedParts a(first);
  JoinedParts b(second);
  std::uint64_t line = 1;
  std::string line_start;
  while (!a.peek().empty() || !b.peek().empty()) {
    const std::string_view bytes = a.peek();
    const std::string_view same(bytes.begin(), std::ranges::mismatch(bytes, b.peek()).in1);
    if (same.empty()) return {{line, finish_line(line_start, a), finish_line(line_start, b)}};

    line += std::ranges::count(same, '\n');
    const std::size_t after_newline = same.rfind('\n') + 1;
    if (after_newline > 0) line_start.clear();
    line_start += same.substr(after_newline);
    line_start.erase(0, line_start.size() - std::min(line_start.size(), context + 1));
    a.skip(same.size());
    b.skip(same.size());
  }
  return std::nullopt;
}

}  // namespace splitmr
