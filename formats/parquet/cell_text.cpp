#include "cell_text.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <arrow/visit_array_inline.h>
#include <fmt/compile.h>
#include <parquet/exception.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

namespace splitmr {
namespace {

using arrow::Status;

// JSON cannot hold bytes that are not UTF-8. In such a value, each byte past ASCII is written as
// the four characters \xHH.
void append_json_string(std::string& out, std::string_view text) {
  const bool is_utf8 = simdjson::validate_utf8(text.data(), text.size());
  const auto needs_escape = [&](unsigned char c) {
    return c < ' ' || c == '"' || c == '\\' || (c >= 0x80 && !is_utf8);
  };
  out += '"';
  while (true) {
    const auto special = std::ranges::find_if(text, needs_escape);
    out.append(text.begin(), special);
    if (special == text.end()) break;
    const auto byte = static_cast<unsigned char>(*special);
    if (const std::size_t i = std::string_view("\"\\\n\r\t").find(*special); i != text.npos) {
      out.append(1, '\\').append(1, "\"\\nrt"[i]);
    } else if (byte < ' ') {
      fmt::format_to(std::back_inserter(out), FMT_COMPILE("\\u{:04x}"), byte);
    } else {
      fmt::format_to(std::back_inserter(out), FMT_COMPILE("\\\\x{:02X}"), byte);
    }
    text = {special + 1, text.end()};
  }
  out += '"';
}

// Rounds down, so that the remainder of a time before 1970 is not negative.
std::pair<std::int64_t, std::int64_t> divide(std::int64_t number, std::int64_t divisor) {
  const std::int64_t remainder = number % divisor;
  return {number / divisor - (remainder < 0 ? 1 : 0), remainder + (remainder < 0 ? divisor : 0)};
}

std::int64_t ticks_per_second(arrow::TimeUnit::type unit) {
  return std::array{1, 1'000, 1'000'000, 1'000'000'000}[unit];
}

// The calendar repeats every 400 years. That brings any date within the range of std::chrono.
std::string iso_date(std::int64_t days) {
  const auto [cycles, day] = divide(days, 146'097);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  const std::int64_t year = static_cast<int>(date.year()) + 400 * cycles;
  return fmt::format(FMT_COMPILE("{}{:04}-{:02}-{:02}"), year < 0 ? "-" : "", std::abs(year),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

// As in Python, a fraction has six digits, or none if it is 0. It has nine only if it needs them.
// So an instant has one text, whatever its column's unit.
std::string iso_time(std::int64_t ticks, arrow::TimeUnit::type unit) {
  const auto [seconds, fraction] = divide(ticks, ticks_per_second(unit));
  const std::int64_t nanoseconds = fraction * (1'000'000'000 / ticks_per_second(unit));
  std::string text = fmt::format(FMT_COMPILE("{:02}:{:02}:{:02}"), seconds / 3600,
                                 seconds / 60 % 60, seconds % 60);
  if (nanoseconds == 0) return text;
  return text + (nanoseconds % 1000 == 0 ? fmt::format(".{:06}", nanoseconds / 1000)
                                         : fmt::format(".{:09}", nanoseconds));
}

// Appends one value that is not null. Arrow calls the Visit() for the type of its array.
struct CellWriter {
  std::string& out;
  std::int64_t index;
  bool is_json;

  void write(const arrow::Array& array) {
    if (array.IsValid(index) && array.type_id() != arrow::Type::NA) {
      PARQUET_THROW_NOT_OK(arrow::VisitArrayInline(array, this));
    } else if (is_json) {
      out += "null";
    }
  }

  void text(std::string_view value) const {
    if (is_json) return append_json_string(out, value);
    out += value;
  }

  // The shortest text that reads back as the same number. The three words are Python's.
  void floating(std::floating_point auto value) const {
    const std::size_t start = out.size();
    if (std::isfinite(value)) {
      fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), value);
      if (out.find_first_of(".e", start) == out.npos) out += ".0";
    } else {
      out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    }
  }

  void decimal(std::string digits, std::size_t places) const {
    if (digits.starts_with('-')) out += '-';
    digits.erase(0, digits.starts_with('-') ? 1 : 0);
    if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
    if (places > 0) digits.insert(digits.size() - places, 1, '.');
    out += digits;
  }

  // Calls `item` for each position from `start` on, between brackets and with commas.
  void sequence(std::string_view brackets, std::int64_t start, std::int64_t count,
                const auto& item) const {
    out += brackets.front();
    for (std::int64_t i = start; i < start + count; ++i) {
      if (i > start) out += ',';
      item(i);
    }
    out += brackets.back();
  }

  void member(std::string_view name, const arrow::Array& values, std::int64_t position) const {
    append_json_string(out, name);
    out += ':';
    append_json(out, values, position);
  }

  template <class Array>
  Status Visit(const Array& array) {  // NOLINT(readability-identifier-naming): Arrow's name
    using Type = typename Array::TypeClass;
    using std::is_same_v;
    [[maybe_unused]] const auto& type = static_cast<const Type&>(*array.type());
    if constexpr (is_same_v<Type, arrow::BooleanType>) {
      out += array.Value(index) ? "true" : "false";
    } else if constexpr (arrow::is_integer_type<Type>()) {
      const fmt::format_int digits(+array.Value(index));
      out.append(digits.data(), digits.size());
    } else if constexpr (is_same_v<Type, arrow::HalfFloatType>) {
      floating(arrow::util::Float16::FromBits(array.Value(index)).ToDouble());
    } else if constexpr (arrow::is_floating_type<Type>()) {
      floating(array.Value(index));
    } else if constexpr (arrow::is_decimal_type<Type>()) {
      using Number = typename arrow::TypeTraits<Type>::CType;
      decimal(Number(array.GetValue(index)).ToIntegerString(), type.scale());
    } else if constexpr (is_same_v<Type, arrow::Date32Type>) {
      text(iso_date(array.Value(index)));
    } else if constexpr (arrow::is_time_type<Type>()) {
      text(iso_time(array.Value(index), type.unit()));
    } else if constexpr (is_same_v<Type, arrow::TimestampType>) {
      const auto [days, ticks] = divide(array.Value(index), 86'400 * ticks_per_second(type.unit()));
      text(iso_date(days) + "T" + iso_time(ticks, type.unit()) +
           (type.timezone().empty() ? "" : "+00:00"));
    } else if constexpr (requires { text(array.GetView(index)); }) {
      text(array.GetView(index));
    } else if constexpr (is_same_v<Type, arrow::MapType>) {
      sequence("{}", array.value_offset(index), array.value_length(index), [&](std::int64_t i) {
        std::string key;
        append_text(key, *array.keys(), i);
        member(key, *array.items(), i);
      });
    } else if constexpr (requires { array.value_slice(index); }) {
      sequence("[]", array.value_offset(index), array.value_length(index),
               [&](std::int64_t i) { append_json(out, *array.values(), i); });
    } else if constexpr (is_same_v<Type, arrow::StructType>) {
      sequence("{}", 0, type.num_fields(), [&](std::int64_t i) {
        member(type.field(static_cast<int>(i))->name(), *array.field(static_cast<int>(i)), index);
      });
    } else if constexpr (is_same_v<Type, arrow::ExtensionType>) {
      if (type.extension_name() == "arrow.uuid") {
        text(
            uuid(static_cast<const arrow::FixedSizeBinaryArray&>(*array.storage()).GetView(index)));
      } else {
        write(*array.storage());
      }
    } else {
      return Status::NotImplemented("splitmr does not read the type ", type.ToString());
    }
    return Status::OK();
  }

  static std::string uuid(std::string_view bytes) {
    std::string hex;
    for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
    for (const std::size_t dash : {8, 13, 18, 23}) hex.insert(dash, 1, '-');
    return hex;
  }
};

}  // namespace

void append_text(std::string& out, const arrow::Array& array, std::int64_t index) {
  CellWriter{out, index, false}.write(array);
}

void append_json(std::string& out, const arrow::Array& array, std::int64_t index) {
  CellWriter{out, index, true}.write(array);
}

}  // namespace splitmr
