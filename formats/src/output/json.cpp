#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/json.h>

#include <nlohmann/json.hpp>
#include <span>

namespace splitmr {
namespace {

using Json = nlohmann::json;

std::string quote(std::string_view bytes,
                  Json::error_handler_t bad_bytes = Json::error_handler_t::replace) {
  return Json(bytes).dump(-1, ' ', true, bad_bytes);
}

}  // namespace

JsonWriter& JsonWriter::add(std::string_view name, std::string_view json) {
  if (needs_comma_) sink_(",");
  if (closers_.ends_with('}')) sink_(quote(name) + ":");
  sink_(json);
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(std::string_view name, std::string_view opener, char closer) {
  add(name, opener);
  closers_.push_back(closer);
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::end() {
  sink_({&closers_.back(), 1});
  closers_.pop_back();
  needs_comma_ = !closers_.empty();
  if (closers_.empty()) sink_("\n");
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view name, std::string_view bytes) {
  const std::string json = quote(bytes);
  add(name, json);
  const bool lost_bytes = json.find("\\ufffd") != std::string::npos &&
                          json != quote(bytes, Json::error_handler_t::ignore);
  if (!lost_bytes || !closers_.ends_with('}')) return *this;
  const std::span raw(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return add(fmt::format("{}_hex", name), fmt::format("\"{:02x}\"", fmt::join(raw, "")));
}

JsonWriter& JsonWriter::number(std::string_view name, double value) {
  return add(name, Json(value).dump());
}

}  // namespace splitmr
