// Arrow's values as text. Numbers keep their exact values, dates and times are ISO 8601, and lists,
// maps and structs are JSON.
#pragma once

#include <arrow/type_fwd.h>

#include <string>

namespace splitmr {

// A string is given as it is, and a null as nothing.
void append_text(std::string& out, const arrow::Array& array, std::int64_t index);
void append_json(std::string& out, const arrow::Array& array, std::int64_t index);

}  // namespace splitmr
