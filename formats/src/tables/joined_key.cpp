// A 0 ends each cell, and a 1 escapes both of those bytes, so keys are in the order of their cells.
#include <splitmr/detail/short_text.h>
#include <splitmr/table.h>

namespace splitmr {

std::string_view join_key(const Cells& cells, std::size_t count, std::string& buffer) {
  std::size_t size = copy_slack;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view cell = cells[i];
    const bool is_long = cell.size() > 1024;  // so that doubling it would waste memory
    size +=
        cell.size() + 1 +
        (is_long ? std::ranges::count_if(cell, [](char c) { return (c | 1) == 1; }) : cell.size());
  }
  if (buffer.size() < size) buffer.resize(size);
  char* out = buffer.data();
  for (std::size_t i = 0; i < count; ++i) {
    for (std::string_view rest = cells[i];;) {
      const std::size_t plain = find_byte(rest, [](Bytes16 b) { return (b | 1) == 1; });
      out = copy_short({rest.data(), plain}, out);
      if (plain == rest.size()) break;
      *out++ = 1;
      *out++ = static_cast<char>(rest[plain] + 1);
      rest.remove_prefix(plain + 1);
    }
    *out++ = 0;
  }
  return {buffer.data(), out};
}

void split_key(std::string_view key, std::string& buffer,
               const std::function<void(std::string_view)>& found) {
  buffer.clear();
  for (std::size_t end = 0; (end = key.find('\0')) != key.npos; key.remove_prefix(end + 1)) {
    std::string_view cell = key.substr(0, end);
    if (cell.find('\1') != cell.npos) {
      buffer.reserve(buffer.size() + key.size());  // so that no earlier cell moves
      const std::size_t start = buffer.size();
      for (std::size_t i = 0; i < end; ++i)
        buffer += cell[i] == 1 ? static_cast<char>(cell[++i] - 1) : cell[i];
      cell = std::string_view(buffer).substr(start);
    }
    found(cell);
  }
}

}  // namespace splitmr
