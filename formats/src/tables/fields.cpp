#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/table.h>
#include <splitmr/words.h>

#include <algorithm>

#include "tables/csv_syntax.h"
#include "tables/field_names.h"
#include "tables/json_fields.h"

namespace splitmr {
namespace {

// Returns how many cells it filled. With no separator, it splits at whitespace, as awk does.
std::size_t split_text(std::string_view text, std::string_view separator,
                       std::span<std::string_view> cells) {
  std::size_t count = 0;
  if (separator.empty()) {
    for (const std::string_view word : words(text)) {
      if (count == cells.size()) break;
      cells[count++] = word;
    }
    return count;
  }
  while (count < cells.size()) {
    const std::size_t end = text.find(separator);
    cells[count++] = text.substr(0, end);
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + separator.size());
  }
  return count;
}

[[noreturn]] void refuse_name_in_text(std::string_view name) {
  throw UsageError(fmt::format(
      "{} is a name, and the fields of plain text have only numbers. For a table that is not named "
      ".csv, .tsv or .jsonl, add --input-format csv or jsonl.",
      printable(name)));
}

}  // namespace

Fields::Fields(const TableOptions& options, std::optional<Pattern> pattern)
    : separator_(options.separator), pattern_(std::move(pattern)) {
  std::vector<std::string> groups;
  if (pattern_) groups = pattern_->group_names();
  for (const std::string& text : options.fields) {
    const FieldName field(text);
    const auto column = pattern_ ? field.find_in(groups, folded_names(groups)) : field.index;
    if (!column && pattern_) {
      for (std::size_t i = 0; i < groups.size(); ++i) {
        if (groups[i].empty()) groups[i] = std::to_string(i + 1);
      }
      throw UsageError(fmt::format("the pattern has no group {}. Its groups are: {}",
                                   printable(text), groups.empty() ? "none" : list_of(groups)));
    }
    if (!column) named_ = text;
    columns_.push_back(column.value_or(0));
    width_ = std::max(width_, columns_.back() + 1);
    const std::string name = field.name.substr(0, 200);
    counter_names_.push_back(std::ranges::count(counter_names_, name) == 0 ? name : "");
  }
}

std::optional<Dialect> Fields::separator() const {
  if (pattern_ || named_ || separator_.size() > 1 || columns_.empty()) return std::nullopt;
  return Dialect{separator_.empty() ? ' ' : separator_.front(), Quotes::none, separator_.empty()};
}

bool Fields::split_and_pick(std::string_view text, const Table* table,
                            const std::string_view* known, Cells& cells) const {
  if (columns_.empty() && !pattern_) return true;
  cells.picked_.resize(columns_.size());
  if (pattern_) table = nullptr;
  if (table != nullptr && table->columns.size() + table->paths.size() != columns_.size())
    throw Error("these Fields were not made from the job's own TableOptions.");

  if (table != nullptr && known != nullptr) {
    for (std::string_view& cell : cells.picked_) cell = *known++;
  } else if (table != nullptr && table->is_json) {
    read_json(text, table->paths, cells.picked_, cells.text_);
  } else {
    cells.all_.resize(table != nullptr ? table->width : width_);
    std::size_t count = cells.all_.size();
    if (pattern_) {
      if (!pattern_->first_match(text, cells.all_, cells.text_)) return false;
    } else if (table != nullptr) {
      count = split_row(text, table->dialect, cells.all_, cells.text_);
    } else {
      if (named_) refuse_name_in_text(*named_);
      count = split_text(text, separator_, cells.all_);
    }
    // A padded row, and a group that took no part in the match, have their field: it is empty.
    const bool has_all = pattern_ || (table != nullptr && !table->header.empty());
    std::ranges::transform(table != nullptr ? table->columns : columns_, cells.picked_.begin(),
                           [&](std::size_t column) -> std::string_view {
                             if (column < count && !cells.all_[column].empty())
                               return cells.all_[column];
                             return column < count || has_all ? "" : std::string_view();
                           });
  }
  cells.lacks_any_ =
      std::ranges::any_of(cells.picked_, [](auto cell) { return cell.data() == nullptr; });
  return true;
}

std::string Record::field(std::string_view name) const {
  const FieldName wanted(name);
  std::vector<std::string_view> found(1);
  std::string unquoted;
  if (table != nullptr && table->is_json) {
    const std::string path = wanted.spelling_in(table->names, table->folded_names);
    read_json(text, {&path, 1}, found, unquoted);
    return std::string(found[0]);
  }
  const bool has_names = table != nullptr && !table->names.empty();
  const auto column = has_names ? wanted.find_in(table->names, table->folded_names) : wanted.index;
  if (!column && !has_names) refuse_name_in_text(name);
  if (!column) {
    throw UsageError(fmt::format("there is no field {}. The fields are: {}", printable(name),
                                 list_of(table->names)));
  }
  found.resize(*column + 1);
  table != nullptr ? split_row(text, table->dialect, found, unquoted)
                   : split_text(whole(), "", found);
  return std::string(found.back());
}

}  // namespace splitmr
