// Writes JSON piece by piece, so that a plan of millions of splits needs no memory.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace splitmr {

// The output is ASCII and valid, whatever bytes go in. `name` is left empty inside an array.
class JsonWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit JsonWriter(Sink sink) : sink_(std::move(sink)) {}

  JsonWriter& object(std::string_view name = "") { return open(name, "{", '}'); }
  JsonWriter& array(std::string_view name = "") { return open(name, "[", ']'); }
  // Closes the innermost object or array. After the outermost comes a newline.
  JsonWriter& end();

  // Bytes that are not UTF-8 become U+FFFD, and a member NAME_hex then holds every byte.
  JsonWriter& text(std::string_view name, std::string_view bytes);
  JsonWriter& flag(std::string_view name, bool value) {
    return add(name, value ? "true" : "false");
  }
  JsonWriter& raw(std::string_view name, std::string_view json) { return add(name, json); }
  JsonWriter& number(std::string_view name, double value);
  template <std::integral T>
  JsonWriter& number(std::string_view name, T value) {
    return add(name, std::to_string(value));
  }

 private:
  JsonWriter& add(std::string_view name, std::string_view json);
  JsonWriter& open(std::string_view name, std::string_view opener, char closer);

  Sink sink_;
  std::string closers_;
  bool needs_comma_ = false;
};

}  // namespace splitmr
