// What pugixml leaves to its caller: line numbers, and entities that it does not know.
#include "settings/xml_file.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "settings/value_text.h"

namespace splitmr {
namespace {

// A value may be one tab or one space, so text that is all whitespace is kept.
constexpr unsigned parse_options = pugi::parse_default | pugi::parse_ws_pcdata;

// Whether what follows an & is something that pugixml replaces.
bool is_known_reference(std::string_view text) {
  constexpr std::array names = {"lt;", "gt;", "amp;", "quot;", "apos;"};
  if (std::ranges::any_of(names, [text](const char* name) { return text.starts_with(name); })) {
    return true;
  }
  if (!text.starts_with('#')) return false;
  const bool is_hex = text.starts_with("#x");
  const char* last = text.data() + text.size();
  unsigned code = 0;
  const char* end =
      std::from_chars(text.data() + (is_hex ? 2 : 1), last, code, is_hex ? 16 : 10).ptr;
  return code > 0 && code <= 0x10ffff && end != last && *end == ';';
}

// The first & in `text` that pugixml would pass on unreplaced, with the word after it.
std::string_view unknown_reference(std::string_view text) {
  for (auto at = text.find('&'); at != std::string_view::npos; at = text.find('&', at + 1)) {
    if (is_known_reference(text.substr(at + 1))) continue;
    const std::string_view start = text.substr(at, 40);
    return trimmed(start.substr(0, std::min(start.find_first_of("; \n"), start.size()) + 1));
  }
  return {};
}

std::string_view unknown_reference(pugi::xml_node node) {
  if (node.type() == pugi::node_pcdata) return unknown_reference(node.value());
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (const auto found = unknown_reference(attribute.value()); !found.empty()) return found;
  }
  return {};
}

// pugixml's offsets count the bytes of the text as UTF-8, whatever the file's encoding.
std::size_t line_at(std::string_view bytes, pugi::xml_encoding encoding, std::ptrdiff_t offset) {
  const bool is_big = encoding == pugi::encoding_utf16_be;
  const std::size_t width = is_big || encoding == pugi::encoding_utf16_le ? 2 : 1;
  std::size_t line = 1;
  for (; offset > 0 && bytes.size() >= width; bytes.remove_prefix(width)) {
    unsigned unit = static_cast<unsigned char>(bytes[is_big ? 1 : 0]);
    if (width == 2) unit |= static_cast<unsigned char>(bytes[is_big ? 0 : 1]) << 8;
    if (unit == '\n') ++line;
    const bool is_surrogate = unit >= 0xd800 && unit < 0xe000;
    if (unit < 0x80 || encoding == pugi::encoding_utf8) {
      offset -= 1;
    } else {
      offset -= unit < 0x800 || is_surrogate ? 2 : 3;
    }
  }
  return line;
}

}  // namespace

XmlFile::XmlFile(std::string path, std::string bytes)
    : path_(std::move(path)), bytes_(std::move(bytes)) {
  // Once &amp; is replaced, it cannot be told from an entity that was left as it is.
  if (bytes_.find('&') != std::string::npos) {
    parse(parse_options & ~(pugi::parse_escapes | pugi::parse_eol));
    refuse_entities();
  }
  parse(parse_options);
}

void XmlFile::parse(unsigned options) {
  const pugi::xml_parse_result result =
      document_.load_buffer(bytes_.data(), bytes_.size(), options);
  encoding_ = result.encoding;
  if (result.status == pugi::status_no_document_element) {
    throw UsageError(
        fmt::format("{} holds no XML. Give a file such as mapred-site.xml, or use -D key=value.",
                    printable(path_)));
  }
  if (!result) {
    throw UsageError(at(result.offset, fmt::format("the XML is malformed ({}). Correct it.",
                                                   lower_case(result.description()))));
  }
}

void XmlFile::refuse_entities() const {
  const pugi::xml_node culprit =
      document_.find_node([](pugi::xml_node node) { return !unknown_reference(node).empty(); });
  if (!culprit) return;
  const std::string_view entity = unknown_reference(culprit);
  const auto within = culprit.type() == pugi::node_pcdata ? entity.data() - culprit.value() : 0;
  throw UsageError(at(culprit.offset_debug() + within,
                      fmt::format("splitmr does not expand the entity {}. Write its text in its "
                                  "place, or &amp; for a plain &.",
                                  excerpt_of(entity))));
}

std::string XmlFile::at(pugi::xml_node node, std::string_view message) const {
  return at(node.offset_debug(), message);
}

std::string XmlFile::at(std::ptrdiff_t offset, std::string_view message) const {
  return fmt::format("{}, line {}: {}", printable(path_), line_at(bytes_, encoding_, offset),
                     message);
}

}  // namespace splitmr
