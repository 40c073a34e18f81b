#include "laboratory/check/answers.h"

#include <splitmr/splitmr.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace splitmr {
namespace {

// A line as its numbers, and the text around them.
struct Pieces {
  struct Number {
    std::string_view text;
    double value = 0;
    bool is_in_key = false;

    bool is_integer() const { return text.find_first_of(".eE") == text.npos; }
  };

  // A number is a whole word, so that none is found in an address, a date or a name.
  explicit Pieces(std::string_view line) {
    const auto is_in_word = [](unsigned char c) {
      return std::isalnum(c) != 0 || c > 127 ||
             std::string_view("._+-").find(c) != std::string_view::npos;
    };
    const std::size_t tab = line.find('\t');
    for (std::size_t at = 0; at < line.size();) {
      const std::string_view rest = line.substr(at);
      const std::string_view word = rest.substr(
          0, std::max<std::size_t>(std::ranges::find_if_not(rest, is_in_word) - rest.begin(), 1));
      const std::optional<double> value = to_number<double>(word);
      const bool is_number = value && std::isfinite(*value);
      frame += is_number ? "\n" : word;
      if (is_number) numbers.push_back({word, *value, tab != line.npos && at < tab});
      at += word.size();
    }
  }

  // The line's sort key. Numbers are rounded, so that their last digits do not decide the order.
  // asinh() keeps the rounding's boundaries away from round numbers, which are common in answers.
  std::string order() const {
    std::string bytes;
    detail::encode_field(bytes, std::string_view(frame));
    for (const Number& number : numbers)
      detail::encode_field(bytes, std::round(std::asinh(number.value * 1e9) * 1e6));
    return bytes;
  }

  std::string frame;
  std::vector<Number> numbers;
};

std::string with_members_sorted(std::string_view line) {
  using Json = nlohmann::json;
  std::string sorted;
  for (std::size_t start = 0; start <= line.size();) {
    const std::string_view field = line.substr(start, line.find('\t', start) - start);
    bool is_shallow = true;
    const auto note_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      return is_shallow &= depth < 100;
    };
    const bool may_hold_objects =
        field.starts_with('{') || (field.starts_with('[') && field.find('{') != field.npos);
    const Json json = may_hold_objects ? Json::parse(field, note_depth, false) : Json();
    sorted.append(start > 0 ? "\t" : "")
        .append(json.is_structured() && is_shallow ? json.dump() : field);
    start += field.size() + 1;
  }
  return sorted;
}

struct SortAnswer {
  using Key = std::pair<std::string_view, std::string_view>;
  using Value = Nothing;

  void map(const Record& record, Emitter<SortAnswer>& out) const {
    const std::string line =
        with_members_sorted(record.text.substr(0, record.text.find_last_not_of('\t') + 1));
    if (!line.empty()) out.emit({Pieces(line).order(), line});
  }

  void reduce(const Key& key, Values<SortAnswer>& copies, Output& out) const {
    for ([[maybe_unused]] const Nothing copy : copies) out.write(key.second);
  }
};

bool agree(const Pieces& a, const Pieces& b, Tolerance tolerance) {
  const auto is_near = [&](const Pieces::Number& x, const Pieces::Number& y) {
    const Tolerance allowed =
        x.is_in_key ? Tolerance{std::min(tolerance.share, Tolerance().share)} : tolerance;
    if (x.is_integer() && y.is_integer() && !allowed.covers_integers) return x.text == y.text;
    const double size = std::max(std::abs(x.value), std::abs(y.value));
    const bool is_noise = size < std::min(allowed.share, tolerance.noise) &&
                          (allowed.covers_tiny_numbers || x.value == 0 || y.value == 0);
    return is_noise || std::abs(x.value - y.value) <= allowed.share * size;
  };
  return a.frame == b.frame && std::ranges::equal(a.numbers, b.numbers, is_near);
}

class Answer {
 public:
  explicit Answer(const std::string& path) : path_(path), file_(path) { advance(); }

  void advance() {
    has_line = !std::getline(file_, line).fail();
    if (!has_line && !file_.eof()) throw_system_error("read", path_);
  }
  void leave_unmatched(Disagreement::Side& side) {
    if (++side.count <= 3) side.lines.push_back(line);
    advance();
  }

  bool has_line = false;
  std::string line;

 private:
  std::string path_;
  std::ifstream file_;
};

}  // namespace

double smallest_number_in(std::string_view text) {
  double smallest = INFINITY;
  const Pieces pieces(text);
  for (const Pieces::Number& number : pieces.numbers) {
    if (number.value != 0) smallest = std::min(smallest, std::abs(number.value));
  }
  return smallest;
}

void sort_answer(JobSpec spec) {
  spec.settings.set(keys::recursive, "true");  // Side files are part of an answer.
  spec.output_is_file = spec.overwrite = true;
  spec.sync = false;
  run(SortAnswer(), spec);
}

Disagreement compare_answers(const std::string& first, const std::string& second,
                             Tolerance tolerance) {
  Disagreement found;
  Answer a(first);
  Answer b(second);
  while (a.has_line && b.has_line) {
    if (a.line != b.line) {
      const Pieces x(a.line);
      const Pieces y(b.line);
      if (!agree(x, y, tolerance)) {
        std::pair(x.order(), a.line) < std::pair(y.order(), b.line)
            ? a.leave_unmatched(found.first)
            : b.leave_unmatched(found.second);
        continue;
      }
    }
    a.advance();
    b.advance();
  }
  while (a.has_line) a.leave_unmatched(found.first);
  while (b.has_line) b.leave_unmatched(found.second);
  return found;
}

}  // namespace splitmr
