#include <fmt/format.h>
#include <splitmr/detail/selection.h>
#include <splitmr/error.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include "tables/field_names.h"

namespace splitmr {
namespace {

bool is_between(std::string_view text, char quote) {
  return text.size() >= 2 && text.front() == quote && text.back() == quote;
}

bool matches(std::string_view regex, std::string_view text) {
  std::string scratch;
  return Pattern(regex).first_match(text, {}, scratch);
}

constexpr std::size_t date_length = 10;

}  // namespace

Condition::Condition(std::string_view text, const NumberStyle& style) {
  const auto refuse = [&](std::string_view cause) {
    throw UsageError(fmt::format("--where {}: {}.", shell_word(text), cause));
  };
  // A name that is all digits is written =2024, so the search starts after the first character.
  const std::string_view whole = trim_spaces(text);
  const std::size_t start = whole.find_first_of("=!<>~", 1);
  if (start == whole.npos || whole.find_first_of("!<>~") == 0)
    refuse("write FIELD OP VALUE, in quotes. OP is =, !=, <, <=, >, >=, ~ or !~");
  const std::string_view rest = whole.substr(start);
  const bool is_pattern = rest.starts_with('~') || rest.starts_with("!~");
  const std::string_view op =
      rest.substr(0, is_pattern ? rest.find('~') + 1 : rest.find_first_not_of("=!<>~"));
  if (!is_pattern && op != "=" && op != "!=" && op != "<" && op != "<=" && op != ">" && op != ">=")
    refuse(fmt::format("there is no operator {}. Use =, !=, <, <=, >, >=, ~ or !~", op));
  const bool is_negated = op.starts_with('!');
  if_less = is_negated || op.starts_with('<');
  if_greater = is_negated || op.starts_with('>');
  if_equal = !is_negated && (op.ends_with('=') || is_pattern);

  field = trim_spaces(whole.substr(0, start));
  const std::string_view given = trim_spaces(rest.substr(op.size()));
  if (is_between(given, '\'')) refuse("put a VALUE in double quotes, or in none");
  const bool is_text = is_between(given, '"');
  value = is_text ? given.substr(1, given.size() - 2) : given;
  if (is_pattern) pattern.emplace(value);
  if (is_pattern || is_text) return;
  number = style.parse(value);
  if (!number) number = parse_decimal(value);
  if (!number) number = parse_infinity(value);
  if (!number) {
    // Refuse values that were probably not meant as text, since comparing their bytes would
    // mislead.
    if (matches(R"((?i)\s(and|or|&&|\|\|)\s.*[=<>~])", value))
      refuse("give each condition its own --where. For text, put the VALUE in double quotes");
    if (if_less != if_greater &&
        matches(R"(^[-+]?(\p{Sc} ?[\d.,]+|\d[\d.]*(,[\d.,]+| ?[\p{Sc}%]))$)", value))
      refuse(
          "write a number as in 1234.5, or add --number-format. For text, put it in double quotes");
    if (matches(R"(^\d{4}-\d\d-\d\d[ T]\d)", value)) {
      other_spelling = value;
      other_spelling[date_length] = value[date_length] == 'T' ? ' ' : 'T';
    }
    return;
  }
  digits = std::make_shared<std::string>(std::string(number->whole).append(number->fraction));
  number->whole = *digits;
  number->fraction = {};
  is_small = number->is_short() && std::abs(number->exponent) <= 10;
}

Selection::Selection(const Select& select, TableOptions& table)
    : jobs_fields_(table.fields.size()), names_(table.fields), numbers_(select.numbers) {
  const auto cell_of = [&](const std::string& name) {
    const std::size_t cell = std::ranges::find(names_, name) - names_.begin();
    if (cell == names_.size()) names_.push_back(name);
    return cell;
  };
  if (select.field) field_ = cell_of(*select.field);
  for (const std::string& text : select.where) {
    Condition& condition = conditions_.emplace_back(text, numbers_);
    condition.cell = cell_of(condition.field);
  }
  // Only a comparison of numbers can fail. It goes last, so that the others can shield it from
  // records that are of another kind.
  std::ranges::stable_partition(conditions_, [](const Condition& each) { return !each.number; });

  TableOptions wanted = table;
  wanted.fields = names_;
  fields_ = std::make_unique<Fields>(wanted, select.pattern);
  if (!select.pattern) table.fields = names_;
  table.reads_only_fields |= field_ && jobs_fields_ == 0;
  table.repeats_header &= !field_;
}

bool Selection::applies_to(const InputFile& file) const {
  const auto is_in_folder = [&](const std::string& name) {
    return folder_field(file, FieldName(name)).has_value();
  };
  return field_ || !conditions_.empty() || std::ranges::any_of(names_, is_in_folder);
}

std::size_t Selection::memory() const {
  std::size_t bytes = 0;
  for (const Condition& each : conditions_) bytes += each.pattern ? each.pattern->memory() : 0;
  return bytes;
}

Selector::Selector(const Selection& selection)
    : selection_(selection),
      fields_(*selection.fields_),
      separator_(fields_.separator()),
      rows_(separator_.value_or(Dialect{'\0', Quotes::none})),
      numbers_(selection.numbers_),
      lacking_(selection.names_.size()),
      dropped_lacking_(selection.names_.size()) {}

void Selector::take_line(LineBlock& block, Record& record) {
  record = {block.offset};
  const char* const start = block.text.data();
  if (!rows_.take(block.text, record)) record.text = splitmr::take_line(block.text);
  if (!separator_) record.cell_ends = {};
  block.offset += block.text.data() - start;
}

bool Selector::keep(Record& record, const InputFile& file) try {
  if (&file != file_) [[unlikely]] {
    file_ = &file;
    cells_.of_folders_.clear();
    for (const std::string& name : selection_.names_) {
      const FieldName field(name);
      std::optional<std::string> value = folder_field(file, field);
      const bool has_own =
          value && record.table != nullptr &&
          std::ranges::count(record.table->names, folded_name(field.name), folded_name) > 0;
      cells_.of_folders_.push_back(has_own ? std::nullopt : std::move(value));
    }
  }
  // The job itself skips and counts a record that its pattern does not match.
  if (!fields_.read(record, cells_)) return true;
  const bool is_kept = std::ranges::all_of(selection_.conditions_,
                                           [this](const Condition& each) { return holds(each); });
  if (cells_.lacks_any()) count_lacking(is_kept);
  dropped_ += is_kept ? 0 : 1;
  record.cell_ends = {};
  record.cells = cells_.picked_.data();
  if (selection_.field_) {
    const std::size_t cell = *selection_.field_;
    record.text = cells_.lacks(cell) ? "" : cells_[cell];
    record.table = nullptr;
  }
  return is_kept;
} catch (const BadRecord& error) {
  refuse_record(file, record.offset, error);
}

bool Selector::holds(const Condition& condition) {
  const std::string_view cell = cells_[condition.cell];
  std::strong_ordering order = std::strong_ordering::equal;
  if (condition.pattern) {
    if (!condition.pattern->first_match(cell, {}, scratch_)) order = std::strong_ordering::less;
  } else if (!condition.number) {
    const std::string& other = condition.other_spelling;
    const bool has_other =
        !other.empty() && cell.size() > date_length && cell[date_length] == other[date_length];
    order = cell <=> (has_other ? other : condition.value);
  } else if (const QuickDecimal quick = parse_quickly(cell, numbers_.point);
             quick.is_known && condition.is_small && numbers_.missing.empty()) {
    order = compare({.exponent = quick.exponent, .digits = quick.digits}, *condition.number);
  } else if (const std::optional<Decimal> number =
                 numbers_.read(cell, condition.field, cells_.may_be_typed())) {
    order = compare(*number, *condition.number);
  } else {
    return condition.if_less && condition.if_greater;
  }
  return is_lt(order)   ? condition.if_less
         : is_gt(order) ? condition.if_greater
                        : condition.if_equal;
}

// The job counts what its own fields lack, in the records that it gets. What a dropped record lacks
// is worth a notice only if a condition read it.
void Selector::count_lacking(bool is_kept) {
  for (std::size_t i = is_kept ? selection_.jobs_fields_ : 0; i < lacking_.size(); ++i) {
    if (!cells_.lacks(i)) continue;
    const bool is_used =
        is_kept || std::ranges::count(selection_.conditions_, i, &Condition::cell) > 0;
    ++(is_used ? lacking_ : dropped_lacking_)[i];
  }
}

void Selector::report(
    const std::function<void(std::string_view, std::string_view, std::int64_t)>& add) {
  if (dropped_ > 0) add("INPUT", "DROPPED_BY_WHERE", dropped_);
  for (std::size_t i = 0; i < lacking_.size(); ++i) {
    const std::string& name = fields_.counter_names_[i];
    if (name.empty()) continue;
    if (lacking_[i] > 0) add(lacking_group, name, lacking_[i]);
    if (dropped_lacking_[i] > 0) add(dropped_lacking_group, name, dropped_lacking_[i]);
  }
}

}  // namespace splitmr
