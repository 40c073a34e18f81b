// Replaces ${name} in the values of Hadoop's XML files.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace splitmr {

// For one value, and the values that it names in turn. Hadoop stops at 20 replacements.
inline constexpr int max_replacements = 100;
inline constexpr std::size_t max_replaced_bytes = 64 << 10;

struct Variable {
  std::string_view text;
  bool is_literal = false;  // a ${name} in it is not replaced in turn
};
using FindVariable = std::function<std::optional<Variable>(std::string_view name)>;

// A name is env.NAME, a key that `find` knows, or one of Java's properties such as user.name. Any
// other stays as written. Returns nothing past the limits, which every loop reaches.
std::optional<std::string> replace_variables(std::string_view text, const FindVariable& find);

}  // namespace splitmr
