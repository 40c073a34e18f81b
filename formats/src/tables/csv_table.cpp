#include "tables/csv_table.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include "tables/csv_syntax.h"
#include "tables/field_names.h"

namespace splitmr {

void CsvTable::pick(std::string_view record, std::span<std::string_view> picked,
                    std::string& scratch) const {
  thread_local std::vector<std::string_view> all;
  all.resize(width);
  const std::size_t count = split_row(record, dialect, all, scratch);
  // A row that is shorter than its header has been padded, so it has every field.
  const std::string_view absent = header.empty() ? std::string_view() : "";
  for (std::size_t i = 0; i < columns.size(); ++i)
    picked[i] = columns[i] < count        ? all[columns[i]]
                : columns[i] == no_column ? std::string_view()
                                          : absent;
}

std::string CsvTable::field(std::string_view record, std::string_view name) const {
  const FieldName wanted(name);
  const auto column = names.empty() ? wanted.index : wanted.find_in(names, folded_names);
  if (!column && names.empty()) refuse_name_in_text(name);
  if (!column) {
    throw UsageError(
        fmt::format("there is no field {}. The fields are: {}", printable(name), list_of(names)));
  }
  std::vector<std::string_view> all(*column + 1);
  std::string scratch;
  split_row(record, dialect, all, scratch);
  return std::string(all.back());
}

std::string CsvTable::layout() const {
  std::string text(1, dialect.separator);
  for (const std::string& name : names) text += fmt::format("{}:{}", name.size(), name);
  return text;
}

std::string CsvTable::describe_fields() const {
  return fmt::format("The first row has {}. -t names another separator.", count_of(cells, "cell"));
}

}  // namespace splitmr
