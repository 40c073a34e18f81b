// Replaces ${name}, innermost first, so that ${dir.${user.name}} works as it does in Hadoop.
#include "settings/variables.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <vector>

namespace splitmr {
namespace {

// NAME, NAME-default (if it is unset) or NAME:-default (if it is unset or empty).
std::optional<std::string_view> environment_variable(std::string_view form) {
  const std::size_t dash = form.find('-');
  const bool has_default = dash != std::string_view::npos;
  std::string name(form.substr(0, dash));
  const bool replaces_empty = has_default && name.ends_with(':');
  if (replaces_empty) name.pop_back();
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && (*value != '\0' || !replaces_empty)) return value;
  if (has_default) return form.substr(dash + 1);
  return std::nullopt;
}

using Properties = std::map<std::string_view, std::string>;

// Those of Java's system properties that mean something without Java.
Properties java_properties() {
  Properties properties = {{"java.io.tmpdir", "/tmp"},
                           {"os.name", "Linux"},
                           {"file.separator", "/"},
                           {"path.separator", ":"},
                           {"line.separator", "\n"}};
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(getuid(), &user, strings.data(), strings.size(), &found);
  if (found != nullptr) {
    properties["user.name"] = user.pw_name;
    properties["user.home"] = user.pw_dir;
  }
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::current_path(error);
  if (!error) properties["user.dir"] = folder;
  return properties;
}

class Replacer {
 public:
  explicit Replacer(const FindVariable& find) : find_(find) {}

  std::optional<std::string> replace(std::string_view text) {
    std::string result;
    std::vector<std::size_t> opened;  // where each "${" that is still open stands in `result`
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text.substr(i).starts_with("${")) opened.push_back(result.size());
      result += text[i];
      if (text[i] != '}' || opened.empty()) continue;

      const std::size_t start = opened.back();
      opened.pop_back();
      const auto variable =
          look_up(std::string_view(result).substr(start + 2, result.size() - start - 3));
      if (!variable) continue;
      bytes_ += variable->text.size();
      if (++replacements_ > max_replacements || bytes_ > max_replaced_bytes) return std::nullopt;
      const auto value =
          variable->is_literal ? std::string(variable->text) : replace(variable->text);
      if (!value) return std::nullopt;
      result.resize(start);
      result += *value;
    }
    return result;
  }

 private:
  std::optional<Variable> look_up(std::string_view name) const {
    if (name.find('$') != std::string_view::npos) return std::nullopt;
    if (name.starts_with("env.")) {
      if (const auto value = environment_variable(name.substr(4))) return Variable{*value, true};
    }
    if (const auto setting = find_(name)) return setting;
    static const Properties properties = java_properties();
    const auto property = properties.find(name);
    if (property == properties.end()) return std::nullopt;
    return Variable{property->second, true};
  }

  const FindVariable& find_;
  int replacements_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::optional<std::string> replace_variables(std::string_view text, const FindVariable& find) {
  return Replacer(find).replace(text);
}

}  // namespace splitmr
