// What the start of a CSV file says about the rest of it.
#pragma once

#include <splitmr/table.h>

namespace splitmr {

struct CsvTable final : Table {
  void pick(std::string_view record, std::span<std::string_view> picked,
            std::string& scratch) const override;
  std::string field(std::string_view record, std::string_view name) const override;
  std::string_view suffix() const override { return dialect.separator == '\t' ? ".tsv" : ".csv"; }
  std::string layout() const override;
  std::string describe_fields() const override;

  std::vector<std::string> folded_names;  // for matching names in any letter case
  std::uint64_t data_start = 0;           // the offset at which its records begin
  std::uint64_t title_lines = 0;          // that the search for the header passed over
  std::size_t cells = 0;                  // in the header, or else in the first row
  std::size_t filled_cells = 0;           // that a row must have: up to the last that has a name
  std::size_t width = 0;                  // one more than the last of `columns`
};

}  // namespace splitmr
