// "Did you mean": the known key that a mistyped one stands for.
#pragma once

#include <optional>
#include <string_view>

namespace splitmr {

// The spelling of a supported key that differs from `key` only by a slip, if there is one.
std::optional<std::string_view> near_miss(std::string_view key);

}  // namespace splitmr
