// Rows that do not fit their table, and what to tell the user about them.
#pragma once

#include "tables/csv_syntax.h"
#include "tables/csv_table.h"

namespace splitmr {

// Whether a valid row of `cells` cells has every named column, and only whitespace past the header.
bool fits(const CsvTable& table, Dialect dialect, std::string_view row, std::size_t cells);

// Whether `row` is the start of a second file, as `cat` leaves it: the header, or Excel's sep=
// line.
bool repeats_head(const CsvTable& table, std::string_view row);

// Each of these gives the cause and the way out. `text` starts with the row.
std::string explain_bad_quote(const CsvTable& table, std::string_view text, std::string_view fault);
std::string explain_misfit(const CsvTable& table, std::string_view row, std::size_t cells);

// Some programs write tab-separated files in which quotes are text, so that two stray quotes would
// join all the rows between them. This explains a row that has a quoted cell of several lines,
// each of which would be a full row.
std::optional<std::string> explain_joined_rows(const CsvTable& table, std::string_view row);

}  // namespace splitmr
