// A number must be the one that strtod() reads, and sort as that does. Any key must be refused, or
// select a part of any line.
#include <fuzzer/FuzzedDataProvider.h>
#include <splitmr/error.h>
#include <splitmr/sort_keys.h>

#include <cmath>
#include <cstdlib>

namespace {

void check(bool is_right) {
  if (!is_right) std::abort();
}

std::string spelt_from(std::string_view letters, std::string text) {
  for (char& c : text) c = letters[(c & 0xFF) % letters.size()];
  return text;
}

void check_numbers(const std::string& a, const std::string& b) {
  const auto first = splitmr::parse_decimal(a);
  const auto second = splitmr::parse_decimal(b);
  if (!first || !second) return;
  const double x = std::strtod(a.c_str(), nullptr);
  const double y = std::strtod(b.c_str(), nullptr);
  std::string x_bytes;
  std::string y_bytes;
  splitmr::Ordering().append(x_bytes, first);
  splitmr::Ordering().append(y_bytes, second);
  check(x == y || (x < y) == (x_bytes < y_bytes));

  splitmr::DecimalTotals totals;
  if (first->is_short()) {
    totals.add(1, first->digits, first->digits, first->digits, first->exponent);
  } else {
    totals.add(1, *first);
  }
  check(std::strtod(totals.sum().c_str(), nullptr) == x);
  if (std::isfinite(x)) check(std::strtod(totals.mean().c_str(), nullptr) == x);
}

void check_key(const std::string& text, const std::string& line) try {
  const splitmr::SortKey key(text);
  for (const std::optional<char> separator : {std::optional<char>(), std::optional(';')}) {
    const std::string_view part = key.text_in(line, separator);
    check(part.data() >= line.data() && part.data() + part.size() <= line.data() + line.size());
    std::string bytes;
    key.ordering.append(bytes, part);
  }
} catch (const splitmr::UsageError&) {
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  const std::string a = input.ConsumeRandomLengthString(60);
  const std::string b = input.ConsumeRemainingBytesAsString();
  check_numbers(spelt_from("00011259-+.eE ", a), spelt_from("00011259-+.eE ", b));
  check_key(spelt_from("011229.,bfghnrV", a), b);
  return 0;
}
