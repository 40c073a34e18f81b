#include "splits/path_filter.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "codecs/archive_cursor.h"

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

}  // namespace

PathFilter::PathFilter(const ListingOptions& options)
    : options_(options),
      include_(compile(options.include, "--include")),
      exclude_(compile(options.exclude, "--exclude")),
      has_matched_(include_.size()) {}

std::string_view PathFilter::unfinished(std::string_view name) {
  const bool is_unfinished = name == "_temporary" || name.starts_with(".spark-staging") ||
                             name.starts_with(".hive-staging") || name.starts_with(".splitmr-");
  return is_unfinished ? skip_reason::unfinished : "";
}

bool PathFilter::includes(std::string_view name) {
  bool is_included = include_.empty();
  for (std::size_t i = 0; i < include_.size(); ++i) {
    if (!include_[i].matches(name)) continue;
    has_matched_[i] = true;
    is_included = true;
  }
  return is_included;
}

std::string_view PathFilter::unwanted(std::string_view name, bool is_file) {
  // An archive is like a folder: its members may be wanted, though it is not.
  const bool is_archive = options_.is_text && !options_.binary && has_archive_suffix(name);
  if (is_file && !includes(name) && !is_archive) return skip_reason::not_included;
  const auto matches = [&](const Glob& glob) { return glob.matches(name); };
  return std::ranges::any_of(exclude_, matches) ? skip_reason::excluded : "";
}

std::string_view PathFilter::unwanted_or_hidden(std::string_view name, bool is_file) {
  const std::string_view reason = unwanted(name, is_file);
  if (options_.hidden) return reason;
  // Spark reads a name such as _day=1, since that is a partition's.
  const bool is_partition = options_.hides_as_spark && name.find('=') != name.npos;
  if (!name.starts_with('.') && (!name.starts_with('_') || is_partition)) {
    const bool is_copying = options_.hides_as_spark && name.ends_with("._COPYING_");
    return reason.empty() && is_copying ? skip_reason::copying : reason;
  }
  if (name == "_SUCCESS" || (name.starts_with('.') && name.ends_with(".crc"))) {
    return skip_reason::marker;
  }
  return reason.empty() ? skip_reason::hidden : reason;
}

void PathFilter::check_includes() const {
  for (std::size_t i = 0; i < include_.size(); ++i) {
    if (has_matched_[i]) continue;
    throw Error(
        fmt::format("--include {} matches no file in the input. It must match a whole name, as "
                    "'*.log' does. Fix it, or leave it out.",
                    shell_word(options_.include[i])));
  }
}

}  // namespace splitmr
