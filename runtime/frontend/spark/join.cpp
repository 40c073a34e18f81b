// How a process learns that it is a job's driver or one of its tasks, before it parses anything.
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "frontend/spark/link.h"
#include "frontend/spark/spark.h"

namespace splitmr::spark {
namespace {

std::optional<Link> java;

// The variables that change what a script prints. PYTHONHOME differs from machine to machine.
std::vector<std::string> own_variables() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    for (const std::string_view start : {"LANG=", "LANGUAGE=", "LC_", "TZ=", "PYTHON"}) {
      if (variable.starts_with(start) && !variable.starts_with("PYTHONHOME="))
        variables.emplace_back(variable);
    }
  }
  return variables;
}

void take_variables(const std::vector<std::string>& variables) {
  const auto name_of = [](const std::string& text) { return text.substr(0, text.find('=')); };
  for (const std::string& variable : own_variables()) {
    if (!variable.starts_with("PYTHON")) unsetenv(name_of(variable).c_str());
  }
  for (const std::string& variable : variables)
    setenv(name_of(variable).c_str(), variable.substr(variable.find('=') + 1).c_str(), 1);
}

void record_settings(const Command& command) {
  Pairs& resolved = java->job.settings.emplace_back();
  for (const auto& [key, value, source] : command.spec.settings.entries()) {
    if (command.spec.settings.is_set(key)) resolved.emplace_back(key, value);
  }
}

void take_settings(Command& command) {
  for (const auto& [key, value] : java->job.settings.at(command.earlier_steps.size()))
    command.spec.settings.set(key, value);
}

// Moves a pipe to a descriptor that the job's children do not inherit.
File take_pipe(int descriptor) {
  File pipe(fcntl(descriptor, F_DUPFD_CLOEXEC, 3), "the pipe to Spark");
  if (!pipe.is_open()) throw_system_error("open", pipe.name());
  close(descriptor);
  pipe.widen_pipe();
  return pipe;
}

void join_as_task() {
  java.emplace(take_pipe(STDIN_FILENO), take_pipe(STDOUT_FILENO));
  // What the job's own code prints must not be taken for a message.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  open("/dev/null", O_RDONLY);

  Message start = java->receive();
  java->job = Message(start.take<std::string>()).take<Job>();
  java->attempt = start.take<Attempt>();
  take_variables(java->job.variables);
  if (chdir(java->job.folder.c_str()) == 0) java->job.folder.clear();
}

}  // namespace

Arguments join(Arguments arguments) {
  if (arguments.size() == 1 && arguments[0] == "--spark-task") {
    join_as_task();
  } else if (arguments.size() >= 3 && arguments[0] == "--spark-driver") {
    java.emplace(take_pipe(std::stoi(arguments[1])), take_pipe(std::stoi(arguments[2])));
    java->job = {.arguments = {arguments.begin() + 3, arguments.end()},
                 .folder = std::filesystem::current_path(),
                 .variables = own_variables()};
  } else {
    return arguments;
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  return java->job.arguments;
}

void share_resolved_options(Command& command) {
  if (!java) return;
  command.adapt_options = [&command](CommandLine& line) {
    line.after_options(
        [&command] { is_task() ? take_settings(command) : record_settings(command); });
    if (is_task()) line.find("--conf")->apply = [](const std::string& /*path*/) {};
  };
  for (const auto& [named, copy] : java->job.paths)
    command.resolved.paths[named] = java->attempt->bundle + "/files" + copy;
  command.resolved.texts.insert(java->job.texts.begin(), java->job.texts.end());
}

bool is_driver() { return java && !java->attempt; }
bool is_task() { return java && java->attempt; }

Link& Link::get() { return java.value(); }

}  // namespace splitmr::spark
