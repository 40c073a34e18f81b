// One parsed XML file that can say on which line a node stands.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace splitmr {

class XmlFile {
 public:
  // Throws a UsageError if `bytes` are not well formed, or use an entity other than XML's own.
  XmlFile(std::string path, std::string bytes);

  const std::string& path() const { return path_; }
  pugi::xml_node root() const { return document_.root(); }

  // "PATH, line N: MESSAGE"
  std::string at(pugi::xml_node node, std::string_view message) const;

 private:
  void parse(unsigned options);
  void refuse_entities() const;
  std::string at(std::ptrdiff_t offset, std::string_view message) const;

  std::string path_;
  std::string bytes_;
  pugi::xml_document document_;
  pugi::xml_encoding encoding_ = pugi::encoding_utf8;
};

}  // namespace splitmr
