// What a file's name promises about its content. Other programs go by the name, so `-o x.parquet`
// must not write plain text.
#pragma once

#include <string_view>

namespace splitmr {

// These look at the suffix before any codec's, in any letter case.

// ".csv", ".tsv", ".jsonl" (for .ndjson too), or that of a document: ".json", ".xml" and so on.
// Empty if the name promises none of those.
std::string_view text_format_named(std::string_view path);
// Whether each line of that text format is a record.
bool is_format_of_lines(std::string_view suffix);

// ".parquet", ".xlsx", ".zip", or another format that is not text. Empty if there is none.
std::string_view binary_format_named(std::string_view path);

}  // namespace splitmr
