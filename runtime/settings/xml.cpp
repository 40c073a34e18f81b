// Walks <configuration>, <property> and <xi:include>.
#include "settings/xml.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/file.h>
#include <splitmr/printable.h>
#include <splitmr/settings.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "settings/setting_table.h"
#include "settings/value_text.h"
#include "settings/xml_file.h"

namespace splitmr {
namespace {

constexpr int max_includes = 100;
constexpr int max_depth = 32;
constexpr std::size_t max_notices = 10;

// What XML costs in memory, at most. Its text is held as read and as parsed. A tag and the text
// after it are a node each, and a job holds several copies of its settings.
constexpr std::uint64_t cost_of_byte = 4;
constexpr std::uint64_t cost_of_tag = 128;
constexpr std::uint64_t cost_of_attribute = 40;
constexpr std::uint64_t cost_of_property = 200;
constexpr std::uint64_t copies_of_property = 6;
// This much fits in what a job is allowed beyond its budget, so a cluster's files always load.
constexpr std::uint64_t free_memory = 8 << 20;

// "include" for <xi:include>, whatever prefix the file chose.
std::string_view tag_of(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

// Comments and CDATA cut an element's text into pieces.
std::string text_of(const XmlFile& file, pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element) {
    if (piece.type() == pugi::node_element) {
      throw UsageError(file.at(
          piece, fmt::format("<{}> holds the element <{}>, but takes only text. Write < as &lt;.",
                             element.name(), printable(piece.name()))));
    }
    text += piece.value();
  }
  return text;
}

class Reader {
 public:
  Reader(std::uint64_t memory, std::uint64_t taken) : result_{.memory = taken}, budget_(memory) {}

  Configuration read(const std::string& path) && {
    read_file(path, 0);
    return std::move(result_);
  }

 private:
  void read_file(const std::string& path, int depth) {
    const XmlFile file(path, read_bytes(path));
    const pugi::xml_node top = file.root().first_child();
    if (depth == 0 && tag_of(top) != "configuration" && tag_of(top) != "property") {
      throw UsageError(file.at(
          top, fmt::format("the file starts with <{}>. Hadoop's files start with <configuration>.",
                           printable(top.name()))));
    }
    read_children(file, file.root(), depth);
  }

  // Throws if `bytes` more would exceed the budget. Call it before allocating them.
  void charge(const std::string& path, std::uint64_t bytes) {
    result_.memory += bytes;
    if (result_.memory <= free_memory || result_.memory - free_memory <= budget_) return;
    throw UsageError(fmt::format(
        "{} holds more XML than fits in {} of memory. Raise --memory, or shorten the file.",
        printable(path), byte_size(budget_)));
  }

  // Reads to the end and never asks for the size, since the file may be a pipe.
  std::string read_bytes(const std::string& path) {
    std::string bytes;
    std::string buffer(64 << 10, '\0');
    try {
      const File file = File::open(path);
      while (const std::size_t count = file.read(buffer)) {
        total_bytes_ += count;
        if (total_bytes_ > max_xml_size) {
          throw UsageError(fmt::format(
              "{} brings the settings past their limit of {} of XML. Is it the right file?",
              printable(path), byte_size(max_xml_size)));
        }
        const std::string_view piece(buffer.data(), count);
        charge(path, cost_of_byte * count + cost_of_tag * std::ranges::count(piece, '<') +
                         cost_of_attribute * std::ranges::count(piece, '='));
        bytes += piece;
      }
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
    return bytes;
  }

  void read_children(const XmlFile& file, pugi::xml_node parent, int depth) {
    for (const pugi::xml_node element : parent) {
      if (element.type() != pugi::node_element) continue;
      if (depth >= max_depth) {
        throw UsageError(file.at(
            element, fmt::format("elements and includes nest more than {} deep. Does a file "
                                 "include itself?",
                                 max_depth)));
      }
      const std::string_view tag = tag_of(element);
      if (tag == "property") {
        read_property(file, element);
      } else if (tag == "include") {
        read_include(file, element, depth + 1);
      } else {
        // Hadoop too looks for properties inside any element.
        if (tag != "configuration") notice_unknown(file, element);
        read_children(file, element, depth + 1);
      }
    }
  }

  void read_property(const XmlFile& file, pugi::xml_node element) {
    std::string name = element.attribute("name").value();
    std::string value = element.attribute("value").value();
    std::string is_final = element.attribute("final").value();
    for (const pugi::xml_node child : element) {
      if (child.type() != pugi::node_element) continue;
      const std::string_view tag = tag_of(child);
      if (tag == "name") {
        if (!name.empty()) notice(file, child, "a property has two names. Only the last counts.");
        name = text_of(file, child);
      } else if (tag == "value") {
        value = text_of(file, child);
      } else if (tag == "final") {
        is_final = text_of(file, child);
      } else if (tag == "include" || tag == "property") {
        throw UsageError(file.at(child, fmt::format("<{}> is inside a <property>. Move it out.",
                                                    printable(child.name()))));
      } else if (is_near(tag, "name") || is_near(tag, "value") || is_near(tag, "final")) {
        // Other elements pass in silence, since real files hold all kinds of notes.
        notice_unknown(file, child);
      }
    }
    if (!trimmed(name).empty()) {
      charge(file.path(), copies_of_property * (cost_of_property + 2 * name.size() + value.size() +
                                                2 * file.path().size()));
      result_.properties.push_back({std::string(trimmed(name)), std::move(value),
                                    lower_case(trimmed(is_final)) == "true", file.path()});
    } else if (!value.empty()) {
      notice(file, element, "a property has no <name>, and is ignored.");
    }
  }

  void read_include(const XmlFile& file, pugi::xml_node element, int depth) {
    const auto refuse = [&](std::string_view cause) {
      throw UsageError(file.at(element, fmt::format("<{}> {}", printable(element.name()), cause)));
    };
    std::string_view href = element.attribute("href").value();
    if (href.starts_with("file:/")) href.remove_prefix(href.starts_with("file:///") ? 7 : 5);
    if (href.empty() || href.find("://") != std::string_view::npos ||
        element.attribute("xpointer") ||
        element.attribute("parse").value() == std::string_view("text")) {
      refuse(fmt::format("of {} is not supported. Give it the path of a whole, local XML file.",
                         excerpt_of(href)));
    }
    if (++includes_ > max_includes) {
      refuse(fmt::format("is past the limit of {} includes. Join the files.", max_includes));
    }

    const std::string path = std::filesystem::path(file.path()).parent_path() / href;
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return read_file(path, depth);
    const pugi::xml_node fallback =
        element.find_child([](pugi::xml_node child) { return tag_of(child) == "fallback"; });
    if (!fallback) {
      refuse(fmt::format("names {}, which is missing. Put that file there, or remove the line.",
                         printable(path)));
    }
    read_children(file, fallback, depth);
  }

  void notice_unknown(const XmlFile& file, pugi::xml_node element) {
    notice(file, element,
           fmt::format("<{}> means nothing here, and is ignored.", printable(element.name())));
  }

  // Only the first few, since finding each one's line takes a pass over the file.
  void notice(const XmlFile& file, pugi::xml_node node, std::string_view message) {
    if (result_.notices.size() < max_notices) result_.notices.push_back(file.at(node, message));
  }

  Configuration result_;
  std::uint64_t budget_;
  std::size_t total_bytes_ = 0;
  int includes_ = 0;
};

}  // namespace

Configuration read_configuration(const std::string& path, std::uint64_t memory,
                                 std::uint64_t taken) {
  return Reader(memory, taken).read(path);
}

}  // namespace splitmr
