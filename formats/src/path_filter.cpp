#include <fmt/core.h>
#include <splitmr/error.h>
#include <splitmr/path_filter.h>
#include <splitmr/printable.h>

#include <algorithm>

namespace splitmr {
namespace {

std::vector<Glob> compile(const std::vector<std::string>& globs, std::string_view option) {
  std::vector<Glob> compiled;
  for (const std::string& glob : globs) {
    if (glob.find('/') != std::string::npos) {
      throw UsageError(
          fmt::format("{} {} can match nothing: it is tried on names, which hold no /. "
                      "Give the last part of the path alone.",
                      option, printable(glob)));
    }
    compiled.emplace_back(glob);
  }
  return compiled;
}

bool any_matches(const std::vector<Glob>& globs, std::string_view name) {
  return std::ranges::any_of(globs, [&](const Glob& glob) { return glob.matches(name); });
}

}  // namespace

PathFilter::PathFilter(const ListingOptions& options)
    : include_(compile(options.include, "--include")),
      exclude_(compile(options.exclude, "--exclude")) {}

std::string_view PathFilter::hidden(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.') ? "hidden: the name starts with _ or ."
                                                        : "";
}

std::string_view PathFilter::unwanted_folder(std::string_view name) const {
  return any_matches(exclude_, name) ? "matches --exclude" : "";
}

std::string_view PathFilter::unwanted_file(std::string_view name) const {
  if (!include_.empty() && !any_matches(include_, name)) return "matches no --include";
  return unwanted_folder(name);
}

}  // namespace splitmr
