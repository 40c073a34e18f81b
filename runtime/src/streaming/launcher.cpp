#include "streaming/launcher.h"

#include <fmt/core.h>
#include <spawn.h>
#include <splitmr/console.h>
#include <splitmr/folder.h>
#include <splitmr/printable.h>
#include <splitmr/program.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

namespace splitmr::streaming {
namespace {

struct Process {
  pid_t id = 0;
  char state = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
};

std::vector<Process> all_processes() {
  std::vector<Process> processes;
  for (const std::string& name : names_in("/proc")) {
    Process process{std::atoi(name.c_str())};
    if (process.id <= 0) continue;
    std::string line;
    std::getline(std::ifstream("/proc/" + name + "/stat"), line, '\0');
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    if (fields >> process.state >> process.parent >> process.group >> process.session) {
      processes.push_back(process);
    }
  }
  return processes;
}

std::vector<pid_t> children_in_other_sessions() {
  std::vector<pid_t> children;
  siginfo_t info{};
  if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return children;  // There is none.
  for (const Process& process : all_processes()) {
    if (process.parent == getpid() && process.session != getsid(0)) children.push_back(process.id);
  }
  return children;
}

// `target` is a process, or a group if it is negative. Returns whether we may kill it.
bool kill_and_wait(pid_t target) {
  if (kill(target, SIGKILL) != 0) return false;
  while (waitpid(target, nullptr, 0) > 0 || errno == EINTR) {
  }
  return true;
}

std::vector<char*> as_c_array(const std::vector<std::string>& strings) {
  std::vector<char*> array;
  array.reserve(strings.size() + 1);
  for (const std::string& string : strings) array.push_back(const_cast<char*>(string.c_str()));
  array.push_back(nullptr);
  return array;
}

pid_t spawn(const Executable& executable, const std::vector<std::string>& environment,
            std::array<int, 3> standard_streams, const std::string& folder) {
  const std::vector<char*> arguments = as_c_array(executable.arguments);
  const std::vector<char*> variables = as_c_array(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, standard_streams[i], i);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // An ignored or blocked signal would be inherited, and `yes | head` needs its SIGPIPE.
  sigset_t all;
  sigset_t none;
  std::memset(&all, 0xFF, sizeof all);  // sigfillset() leaves two out
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawn(&child, executable.path.c_str(), &actions, &attributes,
                                arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  throw AttemptFailed(fmt::format("{} could not start: {}.", executable.description(),
                                  std::generic_category().message(error)));
}

}  // namespace

Launcher::~Launcher() {
  on_stop_.reset();
  clear_or_complain();
}

pid_t Launcher::start(const Executable& executable, const std::vector<std::string>& environment,
                      std::array<int, 3> standard_streams, const std::stop_token& stop) {
  begin_run(stop);
  const std::shared_lock no_clearing(clear_mutex_);
  if (stop.stop_requested()) throw Cancelled();
  const pid_t child = spawn(executable, environment, standard_streams, folder_.path());
  const std::lock_guard lock(children_mutex_);
  children_.insert(child);
  return child;
}

void Launcher::end(pid_t child) {
  const std::shared_lock no_clearing(clear_mutex_);
  std::unique_lock lock(children_mutex_);
  if (children_.erase(child) == 0) return;
  lock.unlock();
  kill_and_wait(-child);
}

void Launcher::end_run() {
  on_stop_.reset();
  clear();
}

void Launcher::begin_run(const std::stop_token& stop) {
  const std::lock_guard lock(begin_mutex_);
  if (on_stop_ && run_ == stop) return;
  run_ = stop;
  on_stop_.emplace(stop, [this] { clear_or_complain(); });

  const std::lock_guard no_clearing(clear_mutex_);
  if (stop.stop_requested()) throw Cancelled();
  is_running_ = true;
  if (ends_strays_) {
    inherited_children_ = children_in_other_sessions();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }
  try {
    folder_.open();
  } catch (...) {
    run_ = {};  // so that no other task runs without the folder
    throw;
  }
}

void Launcher::clear() {
  const std::lock_guard lock(clear_mutex_);
  if (!std::exchange(is_running_, false)) return;
  for (const pid_t child : std::exchange(children_, {})) kill_and_wait(-child);
  // Each stray that dies may leave us its own children.
  for (bool found_one = ends_strays_; std::exchange(found_one, false);) {
    for (const pid_t stray : children_in_other_sessions()) {
      if (std::ranges::count(inherited_children_, stray) == 0) found_one |= kill_and_wait(stray);
    }
  }
  folder_.close();
}

void Launcher::clear_or_complain() {
  try {
    clear();
  } catch (const Error& error) {
    print_notice(error.what());  // The job has failed already, and has its own message.
  }
}

Exit exit_of(pid_t child) {
  siginfo_t info{};
  if (waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0) {
    throw_system_error("wait for", "a child process");
  }
  return info.si_code == CLD_EXITED ? Exit{info.si_status, 0} : Exit{0, info.si_status};
}

bool has_busy_descendants(pid_t child) {
  return std::ranges::any_of(all_processes(), [&](const Process& process) {
    return process.session == child && (process.state == 'R' || process.state == 'D');
  });
}

}  // namespace splitmr::streaming
