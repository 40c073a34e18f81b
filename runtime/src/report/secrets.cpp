#include "report/secrets.h"

#include <splitmr/pattern.h>

#include <algorithm>

namespace splitmr {
namespace {

constexpr std::string_view secret_name =
    "(passw|passphrase|(^|[._-])(pass|pwd)([._-]|\\b)|secret|credential|token|"
    "(access|account|api|encryption|private|sas)[._-]?key|[._]sas[._])";

bool holds(const Pattern& pattern, std::string_view text) {
  bool is_found = false;
  pattern.find(text, [&](std::string_view /*match*/) { is_found = true; });
  return is_found;
}

}  // namespace

std::vector<Settings::Entry> without_secrets(std::vector<Settings::Entry> entries) {
  const Pattern in_key(std::string(secret_name), {.ignore_case = true});
  const Pattern in_value(std::string(secret_name) + "[\\w.-]*[= ]|\\bpwd=|://[^/@ ]*:[^@ ]*@",
                         {.ignore_case = true});
  // ${name} copies a secret into other values. A short one, or a switch, is there by chance.
  std::vector<std::string> secrets;
  for (const Settings::Entry& entry : entries) {
    const bool is_telling =
        entry.value.size() >= 4 && entry.value != "true" && entry.value != "false";
    if (is_telling && holds(in_key, entry.key)) secrets.push_back(entry.value);
  }
  for (Settings::Entry& entry : entries) {
    if (entry.source == "default") continue;
    const auto is_copied = [&](const std::string& secret) {
      return entry.value.find(secret) != std::string::npos;
    };
    if (holds(in_key, entry.key) || holds(in_value, entry.value) ||
        std::ranges::any_of(secrets, is_copied)) {
      entry.value = "(hidden)";
    }
  }
  return entries;
}

}  // namespace splitmr
