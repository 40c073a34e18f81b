#include "frontend/report/destinations.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace splitmr {
namespace {

// With links followed, and a slash at the end. Empty if it cannot be worked out: whoever creates
// the path will then say why.
std::string resolved(const std::string& path) {
  std::error_code failure;
  const auto absolute = std::filesystem::absolute(path, failure);
  return join_path(std::filesystem::weakly_canonical(absolute, failure).string(), "");
}

}  // namespace

void check_destinations_are_apart(const Command& command) {
  const std::pair<std::string_view, std::string> destinations[] = {
      {"OUTPUT", command.spec.output == "-" ? "" : command.spec.output},
      {"--steps", command.steps_folder},
      {"--keep", command.keep},
      {"--report", command.report}};
  for (const auto& [outer_name, outer] : destinations) {
    const std::string folder = outer.empty() ? "" : resolved(outer);
    for (const auto& [name, path] : destinations) {
      if (name == outer_name || folder.empty() || path.empty()) continue;
      if (!resolved(path).starts_with(folder)) continue;
      throw UsageError(
          fmt::format("{} {} is in the place of {} {}, or inside it. Put it elsewhere.", name,
                      printable(path), outer_name, printable(outer)));
    }
  }
}

void check_can_create(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0 && errno != ENOENT) throw_system_error("create", path);
  const std::string parent = parent_of(path);
  if (access(parent.c_str(), W_OK | X_OK) == 0) return;
  if (errno != ENOENT) throw_system_error("create", path);
  throw Error(fmt::format("cannot create {}: there is no folder {}. Make it first.",
                          printable(path), printable(parent)));
}

bool is_input(const FileStatus& file, const Plan& plan) {
  return std::ranges::any_of(plan.files(),
                             [&](const InputFile& input) { return file.is_same_file(input); });
}

}  // namespace splitmr
