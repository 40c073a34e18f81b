// Exact totals. They are kept as decimal digits, so every step takes time in proportion to them.
#include <fmt/compile.h>
#include <splitmr/decimal.h>
#include <splitmr/error.h>

#include <cmath>
#include <cstdlib>

namespace splitmr {

// With no sign and no leading zeros, so zero has none.
std::string DecimalTotals::Number::digits() const {
  if (!many.empty() || small == 0) return many;
  const __uint128_t size = small < 0 ? -small : small;
  if (size > UINT64_MAX) return fmt::format("{}", size);
  return fmt::format_int(static_cast<std::uint64_t>(size)).str();
}

std::string DecimalTotals::Number::text() const {
  if (exponent == Decimal::infinite) return small < 0 ? "-Infinity" : "Infinity";
  std::string all = digits();
  if (exponent > 0 && small != 0) all.append(exponent, '0');
  const std::size_t places = std::max(-exponent, 0);
  if (all.size() <= places) all.insert(0, places + 1 - all.size(), '0');
  if (places > 0) all.insert(all.size() - places, 1, '.');
  if (small < 0) all.insert(0, 1, '-');
  return all;
}

bool DecimalTotals::Number::operator<(const Number& other) const {
  const bool have_one_sign = (small > 0 && other.small > 0) || (small < 0 && other.small < 0);
  if (!have_one_sign) return small < other.small;
  // By the place of the first digit, and then by the digits.
  const auto size_of = [](const Number& number) {
    std::string all = number.digits();
    const std::int64_t place = std::ssize(all) + number.exponent;
    return std::pair(place, std::move(all.erase(all.find_last_not_of('0') + 1)));
  };
  return small > 0 ? size_of(*this) < size_of(other) : size_of(other) < size_of(*this);
}

void DecimalTotals::clear() {
  count_ = 0;
  columns_.clear();
}

void DecimalTotals::add(std::int64_t count, __int128_t sum, std::int64_t least,
                        std::int64_t greatest, int exponent) {
  add(count, {sum, {}, exponent}, 1, {least, {}, exponent}, {greatest, {}, exponent});
}

void DecimalTotals::add(std::int64_t count, const Decimal& each) {
  Number number{0, std::string(each.whole).append(each.fraction), each.exponent};
  number.many.erase(0, number.many.find_first_not_of('0'));
  if (!number.many.empty()) number.small = each.is_negative ? -1 : 1;
  add(count, number, count, number, number);
}

// The numbers add up to `sum` so many `times`.
void DecimalTotals::add(std::int64_t count, const Number& sum, std::int64_t times,
                        const Number& least, const Number& greatest) {
  const bool is_first = count_ == 0;
  count_ += count;
  if (is_first || least < least_) least_ = least;
  if (is_first || greatest_ < greatest) greatest_ = greatest;
  if (is_first) first_ = sum;
  if (is_first && times == 1) return;
  if (!is_first && columns_.empty()) add_to_columns(first_, 1);
  add_to_columns(sum, times);
}

void DecimalTotals::add_to_columns(const Number& number, std::int64_t times) {
  if (columns_.empty()) lowest_column_ = 0;
  if (number.exponent < lowest_column_) {
    columns_.insert(columns_.begin(), lowest_column_ - number.exponent, 0);
    lowest_column_ = number.exponent;
  }
  const std::string digits = number.digits();
  std::size_t column = number.exponent - lowest_column_ + digits.size();
  columns_.resize(std::max(columns_.size(), column + 1));
  for (const char digit : digits)
    columns_[--column] += (digit - '0') * (number.small < 0 ? -times : times);
}

DecimalTotals::Number DecimalTotals::total() const {
  if (columns_.empty()) return first_;
  // If a borrow is left over, the sum is negative, and the second pass finds its size.
  for (int sign = 1;; sign = -1) {
    std::string digits;
    std::int64_t carry = 0;
    for (std::size_t i = 0; i < columns_.size() || carry > 0; ++i) {
      carry += i < columns_.size() ? sign * columns_[i] : 0;
      const std::int64_t digit = (carry % 10 + 10) % 10;
      digits += static_cast<char>('0' + digit);
      carry = (carry - digit) / 10;
    }
    if (carry < 0) continue;
    digits.erase(digits.find_last_not_of('0') + 1);
    return {digits.empty() ? 0 : sign, {digits.rbegin(), digits.rend()}, lowest_column_};
  }
}

// The sum and the mean, if any number is infinite.
std::optional<std::string> DecimalTotals::infinite_total() const {
  const bool is_low = least_.exponent == Decimal::infinite && least_.small < 0;
  const bool is_high = greatest_.exponent == Decimal::infinite && greatest_.small > 0;
  if (!is_low && !is_high) return std::nullopt;
  return is_low && is_high ? "NaN" : (is_low ? least_ : greatest_).text();
}

std::string DecimalTotals::sum() const {
  if (count_ == 0) return "";
  if (auto infinite = infinite_total()) return *infinite;
  return columns_.empty() ? first_.text() : total().text();
}

std::string DecimalTotals::least() const { return count_ == 0 ? "" : least_.text(); }
std::string DecimalTotals::greatest() const { return count_ == 0 ? "" : greatest_.text(); }

std::string DecimalTotals::mean() const {
  if (count_ == 0) return "";
  if (auto infinite = infinite_total()) return *infinite;
  const Number sum = total();
  const std::string digits = sum.digits();
  double divisor = static_cast<double>(count_);
  for (int i = sum.exponent; i < 0 && divisor < 0x1p53; ++i) divisor *= 10;
  double mean = 0;
  if (digits.size() <= 15 && sum.exponent <= 0 && divisor < 0x1p53) {  // Both are exact as doubles.
    for (const char digit : digits) mean = 10 * mean + (digit - '0');
    mean /= divisor;
  } else {
    // Long division. No double, and no point half way between two, has 800 significant digits, so
    // a last 1 can stand for any remainder.
    std::string quotient = "0";
    std::int64_t remainder = 0;
    std::size_t done = 0;
    for (; done < digits.size() || (remainder != 0 && done < 820); ++done) {
      remainder = 10 * remainder + (done < digits.size() ? digits[done] - '0' : 0);
      quotient += static_cast<char>('0' + remainder / count_);
      remainder %= count_;
    }
    const std::int64_t exponent = sum.exponent - static_cast<std::int64_t>(done - digits.size());
    mean = std::strtod(
        fmt::format("{}{}e{}", quotient, remainder != 0 ? 1 : 0, exponent - 1).c_str(), nullptr);
  }
  if (std::isinf(mean))
    throw Error::shareable("a mean is too large for a double. Ask for the sum instead.");
  return fmt::format(FMT_COMPILE("{}"), sum.small < 0 && mean != 0 ? -mean : mean);
}

}  // namespace splitmr
