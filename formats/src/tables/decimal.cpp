#include <fmt/format.h>
#include <splitmr/decimal.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdlib>

#include "tables/field_names.h"

namespace splitmr {
namespace {

namespace big = boost::multiprecision;
using Integer = big::number<big::cpp_int_backend<>, big::et_off>;

struct Exact {
  Integer digits;
  int exponent = 0;

  // `lower` is no more than the exponent.
  Integer digits_at(int lower) const {
    return lower == exponent ? digits : digits * big::pow(Integer(10), exponent - lower);
  }

  bool operator<(const Exact& other) const {
    const int lower = std::min(exponent, other.exponent);
    return digits_at(lower) < other.digits_at(lower);
  }

  bool is_infinite() const { return exponent == Decimal::infinite; }

  std::string text() const {
    if (is_infinite()) return digits < 0 ? "-Infinity" : "Infinity";
    const std::size_t places = std::max(-exponent, 0);
    std::string all = big::abs(digits_at(std::min(exponent, 0))).str();
    if (all.size() <= places) all.insert(0, places + 1 - all.size(), '0');
    if (places > 0) all.insert(all.size() - places, ".");
    return digits < 0 ? "-" + all : all;
  }
};

}  // namespace

bool NumberStyle::is_missing(std::string_view cell) const {
  cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), cell.size()));
  cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);
  const auto is_same_letter = [](char a, char b) {
    return std::tolower(a & 0xFF) == std::tolower(b & 0xFF);
  };
  return std::ranges::any_of(missing, [&](const std::string& text) {
    return std::ranges::equal(text, cell, is_same_letter);
  });
}

std::optional<Decimal> NumberStyle::read_word(std::string_view cell, std::string_view field) const {
  const std::string word = folded_name(cell);
  if (word.empty() || word == "nan") return std::nullopt;
  for (const std::string_view sign : {"", "+", "-"}) {
    if (word == fmt::format("{}inf", sign) || word == fmt::format("{}infinity", sign))
      return Decimal{"1", "", Decimal::infinite, sign == "-", sign == "-" ? -1 : 1};
  }
  const std::string shown(cell.substr(0, 100));
  const std::string advice =
      cell.find_first_of("0123456789") == cell.npos
          ? fmt::format("If it stands for none, add --missing {}.", shell_word(shown))
      : point == '.' && parse_decimal(cell, ',')
          ? "If the comma is the decimal point, add --decimal-comma. If it separates thousands, "
            "remove it."
          : fmt::format("Remove any separator of thousands, unit or currency sign, as in 1200{}50.",
                        point);
  throw BadRecord(fmt::format("the field {} is {}, which is not a number. {}", printable(field),
                              in_quotes(shown), advice));
}

struct DecimalTotals::State {
  std::int64_t count = 0;
  Exact sum, least, greatest;

  void add(std::int64_t more, const Exact& its_sum, const Exact& its_least,
           const Exact& its_greatest) {
    if (count == 0 || its_least < least) least = its_least;
    if (count == 0 || greatest < its_greatest) greatest = its_greatest;
    const int lower = std::min(sum.exponent, its_sum.exponent);
    sum = {sum.digits_at(lower) + its_sum.digits_at(lower), lower};
    count += more;
  }

  // The sum and the mean, if any number is infinite.
  std::optional<std::string> infinite_total() const {
    if (least.is_infinite() && greatest.is_infinite() && least < greatest) return "NaN";
    if (least.is_infinite()) return least.text();
    return greatest.is_infinite() ? std::optional(greatest.text()) : std::nullopt;
  }
};

DecimalTotals::DecimalTotals() : state_(std::make_unique<State>()) {}
DecimalTotals::DecimalTotals(DecimalTotals&&) noexcept = default;
DecimalTotals& DecimalTotals::operator=(DecimalTotals&&) noexcept = default;
DecimalTotals::~DecimalTotals() = default;

void DecimalTotals::add(std::int64_t count, __int128_t sum, std::int64_t least,
                        std::int64_t greatest, int exponent) {
  const Integer all = Integer(static_cast<std::int64_t>(sum >> 64)) * (Integer(1) << 64) +
                      static_cast<std::uint64_t>(sum);
  state_->add(count, {all, exponent}, {least, exponent}, {greatest, exponent});
}

void DecimalTotals::add(std::int64_t count, const Decimal& each) {
  Exact number{0, each.exponent};
  for (const std::string_view part : {each.whole, each.fraction}) {
    for (const char digit : part) number.digits = number.digits * 10 + (digit - '0');
  }
  if (each.is_negative) number.digits = -number.digits;
  state_->add(count, {number.digits * count, each.exponent}, number, number);
}

std::string DecimalTotals::sum() const {
  if (const auto infinite = state_->infinite_total()) return *infinite;
  return state_->count == 0 ? "" : state_->sum.text();
}
std::string DecimalTotals::least() const { return state_->count == 0 ? "" : state_->least.text(); }
std::string DecimalTotals::greatest() const {
  return state_->count == 0 ? "" : state_->greatest.text();
}

std::string DecimalTotals::mean() const {
  if (const auto infinite = state_->infinite_total()) return *infinite;
  if (state_->count == 0) return "";
  const Integer above = big::abs(state_->sum.digits);
  const Integer below = state_->count * big::pow(Integer(10), -state_->sum.exponent);
  const Integer exact_in_double = Integer(1) << 53;
  double mean = 0;
  if (above < exact_in_double && below < exact_in_double) {
    mean = above.convert_to<double>() / below.convert_to<double>();
  } else {
    // No double, and no point half way between two, has more places. A last 1 stands for any
    // remainder.
    const Integer scaled = above * big::pow(Integer(10), 1075);
    const std::string digits = Integer(scaled / below).str() + (scaled % below != 0 ? "1" : "0");
    mean = std::strtod((digits + "e-1076").c_str(), nullptr);
  }
  if (std::isinf(mean)) throw Error("a mean is too large for a double. Ask for the sum instead.");
  return fmt::format("{}", state_->sum.digits < 0 && mean != 0 ? -mean : mean);
}

}  // namespace splitmr
