// "Did you mean": the known key that a mistyped one stands for.
#pragma once

#include <optional>
#include <string_view>

namespace splitmr {

// Whether one edit, and letter case, are all that keep `typed` from being `word`.
bool is_near(std::string_view typed, std::string_view word);

// The spelling of a supported key that differs from `key` only by a slip, if there is one.
std::optional<std::string_view> near_miss(std::string_view key);

}  // namespace splitmr
