#include "frontend/report/report.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <mutex>

#include "engine/commit/access.h"
#include "settings/setting_table.h"

namespace splitmr {
namespace {

// CMake makes this string of the files in page/.
constexpr std::string_view page =
#include "report_page.inc"
    ;
constexpr std::string_view signature = page.substr(0, page.find("-->"));
constexpr std::string_view data_marker = "{{data}}";

bool is_report(const std::string& path) {
  std::string head(signature.size(), '\0');
  File::open(path).read_at(0, head);
  return head == signature;
}

// A report is made to be passed around, and any key that splitmr does not know may hold a password.
// A known key's ${name} stays as written, since it may stand for one of those.
void add_settings(JsonWriter& json, const JobPlan& plan) {
  json.array("settings");
  for (auto [key, value, source] : plan.settings.entries()) {
    if (key == keys::max_split && plan.has_max_for_slow_maps) {
      value = std::to_string(plan.sizes.max);
      source = "splitmr, for a Python job";
    } else if (source != "default") {
      value = find_setting(key) == nullptr ? "(hidden)" : plan.settings.as_written(key);
    }
    json.object()
        .text("key", printable(key))
        .text("value", printable(value))
        .text("source", printable(source))
        .end();
  }
  json.end();
}

// An option may hold a password too. So its value is shown only if it is a number, a size or a
// choice, and only the first word of a command is shown.
void add_options(JsonWriter& json, const Command& command) {
  constexpr std::string_view shown[] = {"threads", "memory",    "reduces",      "numReduceTasks",
                                        "maps",    "min-split", "max-split",    "block-size",
                                        "planner", "slots",     "input-format", "compress",
                                        "top",     "words",     "ngram",        "by",
                                        "sum",     "min",       "max",          "mean",
                                        "key",     "fail",      "from-step",    "value-order",
                                        "encoding"};
  constexpr std::string_view elsewhere[] = {"-D", "jobconf", "input", "output",
                                            "-o", "report",  "quiet", "json"};
  constexpr std::string_view commands[] = {"mapper", "combiner", "reducer", "partitioner"};
  json.array("options");
  for (const auto& [name, value, words] : command.given) {
    if (std::ranges::count(elsewhere, name) > 0) continue;
    std::string text = name.starts_with('-') ? name : "--" + name;
    if (value) {
      const std::string program = value->substr(0, value->find_first_of(" \t\n"));
      const bool is_command =
          std::ranges::count(commands, name) > 0 && program.find_first_of("=:;|$") == program.npos;
      text += " " + (std::ranges::count(shown, name) > 0 ? printable(*value)
                     : is_command ? printable(program) + (program == *value ? "" : " ...")
                                  : "(hidden)");
    }
    json.text("", text);
  }
  json.end();
}

// Nothing if there is no earlier report.
std::optional<Access> earlier_access(const std::string& path) {
  if (!link_status_of(path)) return std::nullopt;
  return Access(path);
}

void replace_file(const std::string& path, std::string_view text) {
  const std::string draft = join_path(parent_of(path), with_random_digits(".splitmr-report-"));
  File file = create_file(draft, path, O_EXCL, earlier_access(path));
  try {
    file.write(text);
    file.close();
    if (std::rename(draft.c_str(), path.c_str()) != 0) throw_system_error("create", path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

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

void check_report_path(const std::string& path, const Plan& plan) {
  if (path == "-" || path.ends_with('/')) {
    throw UsageError(fmt::format("--report {} is not a file's name. Give one such as run.html.",
                                 printable(path)));
  }
  check_can_create(path);
  const std::optional<FileStatus> status = link_status_of(path);
  if (!status) return;
  const bool is_read = is_input(*status, plan);
  if (status->kind != FileStatus::Kind::file || is_read || !is_report(path)) {
    throw Error(fmt::format("--report {} will not be overwritten: it is {}. Name a new file.",
                            printable(path), is_read ? "an input" : "not an earlier report"));
  }
  check_is_ours_to_replace(path);
}

std::string failure_summary(const Error& error) {
  return *error.summary() != '\0' ? error.summary() : "the cause is only on standard error.";
}

void add_job(JsonWriter& json, const Command& command, const JobPlan& plan,
             std::uint64_t input_bytes) {
  json.text("version", version())
      .number("written_at", std::time(nullptr))
      .number("file_count", plan.splits.files().size())
      .number("input_bytes", input_bytes)
      .number("reduces", plan.reduces)
      .number("threads", plan.threads)
      .flag("classic", plan.is_classic);
  json.array("inputs");
  for (const std::string& input : plan.inputs)
    json.text("", plan.index > 0 ? "the output of the step before" : input_name(input));
  json.end();
  add_options(json, command);
  add_settings(json, plan);
}

void write_report(const std::string& path, const Plan& input, const std::stop_token& stop,
                  const std::function<void(JsonWriter&)>& add_members) {
  const std::size_t marker = page.find(data_marker);
  std::string text(page.substr(0, marker));
  // With no "<" in it, no name can end the element that holds the data.
  JsonWriter json([&](std::string_view piece) {
    for (const char c : piece) text += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  });
  json.object();
  add_members(json);
  json.end();
  text += page.substr(marker + data_marker.size());

  // Ctrl-C waits until the draft has been renamed.
  std::mutex writing;
  const std::stop_callback wait(stop, [&] { const std::lock_guard lock(writing); });
  const std::lock_guard lock(writing);
  if (stop.stop_requested()) throw Cancelled();
  check_report_path(path, input);  // The job may have taken hours.
  replace_file(path, text);
}

}  // namespace splitmr
