#include "streaming/executable.h"

#include <fmt/core.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <cctype>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "streaming/shell_prologue.h"

namespace splitmr::streaming {
namespace {

namespace fs = std::filesystem;

bool is_file(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool can_run(const std::string& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; }

// As much of a file as the kernel reads to tell how to run it.
std::string start_of(const std::string& path) {
  std::string start(256, '\0');
  std::ifstream file;
  if (is_file(path)) file.open(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  return start;
}

std::optional<std::string> find_on_path(const std::string& name, const std::string& folders) {
  std::istringstream list(folders);
  for (std::string folder; std::getline(list, folder, ':');) {
    std::string path = fs::path(folder.empty() ? "." : folder) / name;
    if (can_run(path)) return path;
  }
  return std::nullopt;
}

std::string own_search_path() {
  const char* path = std::getenv("PATH");
  return path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin";
}

// org.example.WordMapper, and not map.py or map.R
bool looks_like_class(const std::string& name) {
  const std::string last = name.substr(name.rfind('.') + 1);
  return name.find_first_of("/ ") == std::string::npos && last.size() > 3 &&
         std::isupper(last[0] & 0xFF) != 0 && std::islower(last.back() & 0xFF) != 0;
}

struct Found {
  std::string source;  // where the file is now
  std::string path;    // how to run it from the work folder
  bool is_shipped = false;
  bool is_on_path = false;
};

class Finder {
 public:
  Finder(const Executable& executable, const StreamingJob& job)
      : executable_(executable), job_(job), search_path_(own_search_path()) {
    for (const std::string& variable : job.environment) {
      if (variable.starts_with("PATH=")) search_path_ = variable.substr(5);
    }
  }

  // Among the shipped files, then in the caller's folder, then on PATH.
  std::optional<Found> find(const std::string& name) const {
    const bool is_bare = name.find('/') == std::string::npos;
    const std::string path = is_bare ? "./" + name : name;
    const std::string normal = fs::path(name).lexically_normal();
    for (const auto& file : job_.files) {
      if (normal == file.name && is_file(file.path)) return Found{file.path, path, true};
      if (normal.starts_with(file.name + "/")) {
        const std::string source = file.path + normal.substr(file.name.size());
        if (is_file(source)) return Found{source, path};
      }
    }
    const bool is_here = is_file(name);
    // Some text that happens to be called `sort` does not hide the program.
    if (is_bare && !(is_here && (can_run(name) || looks_like_program(name)))) {
      if (is_shell_builtin(name)) return std::nullopt;
      if (const auto found = find_on_path(name, search_path_)) {
        return Found{*found, *found, false, true};
      }
    }
    return is_here ? std::optional(Found{name, path}) : std::nullopt;
  }

  // `-file src/map.py -mapper src/map.py` runs the shipped copy if the original cannot be run.
  Found prefer_shipped_copy(const Found& found) const {
    if (found.is_shipped || can_run(found.source)) return found;
    for (const auto& file : job_.files) {
      if (is_same_file(file.path, found.source)) return {file.path, "./" + file.name, true};
    }
    return found;
  }

  void check(const std::string& name, const std::optional<Found>& found) const {
    if (!found && is_shell_builtin(name)) return;
    if (!found) refuse(why_not_found(name));
    if (access(found->source.c_str(), R_OK) == 0) check_start(found->source);
    if (!found->is_shipped && !can_run(found->source)) {
      refuse(fmt::format("{} is not executable. Run chmod +x {}, or ship it with -file.",
                         printable(found->source), shell_word(found->source)));
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw UsageError(fmt::format("{} cannot run: {}", executable_.description(), cause));
  }

 private:
  static std::string why_not_found(const std::string& name) {
    std::error_code error;
    const std::string shown = printable(name);
    if (fs::is_directory(name, error)) return shown + " is a folder. Name a program.";
    if (name.find('/') != std::string::npos) return "there is no file " + shown + ".";
    return fmt::format(
        "there is no {} among the shipped files, in this folder or on PATH.{}", shown,
        looks_like_class(name)
            ? " If it is a Java class, splitmr does not have it; write that step as a command."
            : "");
  }

  void check_start(const std::string& path) const {
    const std::string start = start_of(path);
    const std::string name = printable(path);
    if (start.starts_with("\xEF\xBB\xBF") || start.starts_with("\xFF\xFE") ||
        start.starts_with("\xFE\xFF")) {
      refuse(name + " starts with a byte order mark, not with #!. Save it as UTF-8 without one.");
    }
    if (!start.starts_with("#!")) {
      if (start.find('\0') != std::string::npos) return;  // compiled
      refuse(name + " has no #! line. Make its first line one such as #!/usr/bin/env python3.");
    }
    const std::string line = start.substr(2, start.find('\n') - 2);
    if (line.find('\r') != std::string::npos) {
      refuse(fmt::format(
          R"({} has Windows (CRLF) line ends, which spoil its #! line. Run sed -i 's/\r$//' {})",
          name, shell_word(path)));
    }
    std::string interpreter;
    std::string argument;
    std::istringstream(line) >> interpreter >> argument;
    if (interpreter.empty()) refuse(name + " has a #! line that names no interpreter.");
    const bool searches = interpreter.ends_with("/env") && !argument.empty() &&
                          argument.front() != '-' && argument.find_first_of("=/") == argument.npos;
    if (searches ? !find_on_path(argument, search_path_)
                 : interpreter.starts_with('/') && !can_run(interpreter)) {
      refuse(fmt::format("the #! line of {} asks for {}, which is not installed. Change the line.",
                         name, printable(searches ? argument : interpreter)));
    }
  }

  const Executable& executable_;
  const StreamingJob& job_;
  std::string search_path_;
};

}  // namespace

std::string Executable::description() const {
  return fmt::format("the {} `{}`", role, printable(command));
}

Executable Executable::with_argument(const std::string& word) const {
  Executable longer = *this;
  if (is_shell) {
    std::string& script = longer.arguments.back();
    script.erase(script.find_last_not_of(" \t\n;") + 1).append(" " + word);
  } else {
    longer.arguments.push_back(word);
  }
  return longer;
}

Executable find_executable(const std::string& role, const std::string& command,
                           const StreamingJob& job) {
  Executable executable{role, command};
  const Finder finder(executable, job);
  // A command that names a file as written is that program, whatever characters the name holds.
  ShellSyntax syntax =
      finder.find(command) ? ShellSyntax{{{command, true}}, {command}} : read_shell_syntax(command);
  if (syntax.has_open_quote) finder.refuse("it has a quote that is not closed.");

  if (!syntax.plain_words.empty()) {  // Most commands need no shell, and start sooner without.
    if (const auto found = finder.find(syntax.plain_words.front())) {
      const Found program = finder.prefer_shipped_copy(*found);
      finder.check(syntax.plain_words.front(), program);
      executable.path = program.path;
      executable.arguments = std::move(syntax.plain_words);
      return executable;
    }
  }

  std::string script = shell_prologue(command, syntax);
  for (const auto& [name, is_certain] : syntax.programs) {
    const std::optional<Found> found = finder.find(name);
    if (is_certain) finder.check(name, found);
    // The shell is told of these one by one, so that the PATH that scripts see stays the user's.
    if (found && !found->is_on_path && name.find('/') == std::string::npos) {
      script += fmt::format(R"(hash -p "$PWD"/{0} -- {0}; )", shell_word(name));
    }
  }
  const auto bash = find_on_path("bash", own_search_path() + ":/bin");
  if (!bash) finder.refuse("it needs bash, which is not installed.");
  executable.path = *bash;
  executable.arguments = {"bash", "-c", script + command};
  executable.is_shell = true;
  return executable;
}

bool looks_like_program(const std::string& path) {
  const std::string start = start_of(path);
  return start.starts_with("#!") || start.starts_with("\177ELF");
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

}  // namespace splitmr::streaming
