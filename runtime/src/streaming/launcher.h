// Starts a job's processes, and sees to it that none outlives the job.
//
// Each child leads a session and a process group of its own, so one signal ends all that it has
// started. A descendant can leave the group, as `timeout` and daemons do. If we adopt orphans, such
// strays become our children in the end, and are killed as the job ends.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <stop_token>

#include "streaming/executable.h"
#include "streaming/work_folder.h"

namespace splitmr::streaming {

// Threads share one Launcher. It serves one run at a time.
class Launcher {
 public:
  Launcher(WorkFolder folder, bool ends_strays)
      : folder_(std::move(folder)), ends_strays_(ends_strays) {}
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // A request on `stop` ends every process, and clears the work folder, before it returns.
  pid_t start(const Executable& executable, const std::vector<std::string>& environment,
              std::array<int, 3> standard_streams, const std::stop_token& stop);
  // Kills what is left of a child's process group, and waits for it.
  void end(pid_t child);
  // Call when the run's last task is over.
  void end_run();

 private:
  void begin_run(const std::stop_token& stop);
  void clear();
  void clear_or_complain();

  WorkFolder folder_;
  bool ends_strays_;
  std::vector<pid_t> inherited_children_;

  std::mutex begin_mutex_;
  std::stop_token run_;
  std::shared_mutex clear_mutex_;  // shared by all who start or end one child
  bool is_running_ = false;
  std::mutex children_mutex_;
  std::set<pid_t> children_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

struct Exit {
  int status = 0;
  int signal = 0;
};

// How a child that has exited did so. Its number stays ours until Launcher::end().
Exit exit_of(pid_t child);

// Whether any process that `child` has left behind is computing or waiting for the disk.
bool has_busy_descendants(pid_t child);

}  // namespace splitmr::streaming
