#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/table.h>
#include <splitmr/words.h>

#include <algorithm>

#include "tables/field_names.h"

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

}  // namespace

Fields::Fields(const TableOptions& options, std::optional<Pattern> pattern)
    : separator_(options.separator), pattern_(std::move(pattern)), names_(options.fields) {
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
    columns_.push_back(column.value_or(no_column));
    if (column) width_ = std::max(width_, *column + 1);
    const std::string name = field.name.substr(0, 200);
    counter_names_.push_back(std::ranges::count(counter_names_, name) == 0 ? name : "");
  }
}

std::optional<Dialect> Fields::separator() const {
  if (pattern_ || separator_.size() > 1 || columns_.empty()) return std::nullopt;
  return Dialect{separator_.empty() ? ' ' : separator_.front(), Quotes::none, separator_.empty()};
}

bool Fields::pick_from_folder(std::size_t column, std::string_view* picked, const Cells& cells) {
  if (column != no_column || cells.of_folders_.empty()) return false;
  const std::optional<std::string>& value = cells.of_folders_[picked - cells.picked_.data()];
  if (value) *picked = *value;
  return value.has_value();
}

bool Fields::split_and_pick(std::string_view text, const Table* table,
                            const std::string_view* known, Cells& cells) const {
  if (columns_.empty() && !pattern_) return true;
  cells.picked_.resize(columns_.size());
  // A table's fields are the job's, and then any that --where and --field add.
  if (table != nullptr && !pattern_ &&
      (known == nullptr ? table->field_count != columns_.size()
                        : table->field_count < columns_.size()))
    throw Error("these Fields were not made from the job's own TableOptions.");
  const bool is_plain_text = pattern_ || (known == nullptr && table == nullptr);
  if (!is_plain_text) {
    if (known == nullptr) table->pick(text, cells.picked_, cells.text_);
    for (std::size_t i = 0; known != nullptr && i < columns_.size(); ++i)
      cells.picked_[i] = known[i];
  } else {
    cells.all_.resize(width_);
    if (pattern_ && !pattern_->first_match(text, cells.all_, cells.text_)) return false;
    const std::size_t count = pattern_ ? width_ : split_text(text, separator_, cells.all_);
    // A group that took no part in the match is empty, and not lacking.
    std::ranges::transform(columns_, cells.picked_.begin(), [&](std::size_t column) {
      return column >= count              ? std::string_view()
             : cells.all_[column].empty() ? ""
                                          : cells.all_[column];
    });
  }
  cells.lacks_any_ = false;
  cells.may_be_typed_ = !is_plain_text && table != nullptr && table->has_types;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!cells.lacks(i) || pick_from_folder(no_column, &cells.picked_[i], cells)) continue;
    if (is_plain_text && columns_[i] == no_column) refuse_name_in_text(names_[i]);
    cells.lacks_any_ = true;
  }
  return true;
}

std::string Record::field(std::string_view name) const {
  if (table != nullptr) return table->field(text, name);
  const std::optional<std::size_t> column = FieldName(name).index;
  if (!column) refuse_name_in_text(name);
  std::vector<std::string_view> words(*column + 1);
  split_text(whole(), "", words);
  return std::string(words.back());
}

}  // namespace splitmr
