// Any text, split size and buffer size must give the rows of one plain pass, or fail as that does.
#include <fuzzer/FuzzedDataProvider.h>
#include <splitmr/error.h>
#include <splitmr/table.h>
#include <sys/mman.h>

#include <cstdlib>

#include "../unit/reading.h"

namespace {

// One byte at a time, with the states of Python's csv module.
std::optional<Records> rows_of(std::string_view text, splitmr::Quotes quotes) {
  enum { cell_start, in_cell, quoted, escaped, just_closed } state = cell_start;
  Records rows;
  bool is_blank = true;
  for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : '\n';
    if (state == quoted || state == escaped) {
      if (i == text.size()) return std::nullopt;
      const bool is_escape = c == '\\' && quotes == splitmr::Quotes::backslash;
      state = state == escaped ? quoted : c == '"' ? just_closed : is_escape ? escaped : quoted;
      is_blank &= state != quoted || c == ' ';
    } else if (c == '\n' || c == '\r') {
      const bool is_empty_cell = text.starts_with("a\n") && text.substr(start).starts_with('"');
      if (!is_blank || is_empty_cell) rows.emplace_back(start, text.substr(start, i - start));
      start = i + 1;
      is_blank = true;
      state = cell_start;
    } else if (c == ',') {
      state = cell_start;
    } else if (c == '"' && state != in_cell && quotes != splitmr::Quotes::none) {
      is_blank &= state == cell_start;
      state = quoted;
    } else {
      if (state == just_closed) return std::nullopt;
      is_blank &= c == ' ' || c == '\t';
      state = in_cell;
    }
  }
  return rows;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  const auto split = input.ConsumeIntegralInRange<std::int64_t>(1, 200);
  const auto buffer = input.ConsumeIntegralInRange<std::size_t>(1, 500);
  const auto quotes = static_cast<splitmr::Quotes>(input.ConsumeIntegralInRange(0, 2));
  const bool has_two_columns = input.ConsumeBool();
  std::string text = input.ConsumeRemainingBytesAsString();
  for (char& c : text) c = "\"\",,\n\r \\aaaaaaa\0"[c & 15];
  text.insert(0, has_two_columns ? "a,a\n" : "a\n");

  const splitmr::File file(memfd_create("text", 0), "text");
  file.write(text);
  const std::string path = "/proc/self/fd/" + std::to_string(file.descriptor());
  std::optional<Records> rows;
  try {
    rows = read_by_splits(
        path, *splitmr::csv_format({.separator = ",", .has_header = false, .quotes = quotes}),
        split, buffer);
  } catch (const splitmr::Error&) {
    rows.reset();
  }
  if (rows != rows_of(text, quotes)) std::abort();
  return 0;
}
