// The order of GNU's `sort -V`, in which file-2.txt comes before file-10.txt.
#pragma once

#include <string>
#include <string_view>

namespace splitmr {

// Appends bytes that sort as `text` does, and that know where they end.
void append_version(std::string& bytes, std::string_view text);

}  // namespace splitmr
