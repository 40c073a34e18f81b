// splitmr check
#include "frontend/check/check.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "cli/commands.h"

namespace splitmr::cli {
namespace {

// A program that is built on splitmr::main contains the checker. Any other program might ignore
// --check and exit with 0, which would look like a pass.
bool is_built_on_splitmr(const std::string& path) {
  const std::string command = "exec \"$SPLITMR_JOB\" --version </dev/null 2>/dev/null";
  setenv("SPLITMR_JOB", path.c_str(), 1);
  const std::unique_ptr<FILE, int (*)(FILE*)> printed(popen(command.c_str(), "r"), pclose);
  unsetenv("SPLITMR_JOB");
  std::array<char, 9> start{};
  return printed && fgets(start.data(), start.size(), printed.get()) != nullptr &&
         std::string_view(start.data()) == "splitmr ";
}

[[noreturn]] void have_it_check_itself(std::string path, Arguments arguments) {
  if (path.ends_with(".py"))
    throw UsageError(
        fmt::format("for a job in Python, write: splitmr check python {}", shell_word(path)));
  if (path.find('/') == std::string::npos && status_of(path)) path.insert(0, "./");
  if (!is_built_on_splitmr(path)) {
    throw UsageError(
        fmt::format("{} is not a job. Check a built-in job, streaming, python, or a program that "
                    "is built on splitmr::main.",
                    printable(path)));
  }
  arguments.insert(arguments.begin(), {path, std::string(check_marker)});
  std::vector<char*> words;
  for (std::string& word : arguments) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(path.c_str(), words.data());
  throw_system_error("start", path);
}

}  // namespace

int check(const Arguments& arguments) {
  CommandLine line(
      {"splitmr check [options] JOB ARGS...",
       "Tests whether a job would give the same answer on a cluster. It reruns the job with "
       "different numbers of maps, reduces and combiner passes, and with values in different "
       "orders. JOB is a built-in job, streaming, python JOB.py, or a C++ job's program. ARGS are "
       "the job's arguments, without OUTPUT. The exit status is 1 if any run disagrees, or if the "
       "check is inconclusive.",
       "splitmr check python mean.py readings.txt\n"
       "splitmr check --expect answer.txt streaming -input book.txt -mapper ./map.py -reducer "
       "./reduce.py\n"
       "splitmr check --json build/job input.txt"});
  Command unused;
  CheckOptions ignored;
  ignored.add_to(line);
  add_job_options(line, unused);
  Arguments rest = arguments;
  Command command{take_job(line, rest)};
  const Subcommand* job = find_job_named(command.name);
  if (job == nullptr) have_it_check_itself(command.name, rest);
  return splitmr::check(command, [&] { job->prepare_job(rest, command); });
}

}  // namespace splitmr::cli
