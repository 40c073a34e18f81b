// One run of a command for a task: lines go in, lines come out, and a failure says all it can.
#pragma once

#include <atomic>
#include <functional>

#include "streaming/launcher.h"
#include "streaming/pipes.h"
#include "streaming/task_log.h"

namespace splitmr::streaming {

// What all the children of a job share.
struct ChildContext {
  ChildContext(StreamingJob streaming_job, const JobSpec& spec);

  const StreamingJob job;
  const std::string output;
  const std::optional<TaskId> replayed;
  const std::chrono::milliseconds timeout;  // 0: none
  const bool exit_is_failure;
  const std::string reporter_prefix;
  Launcher launcher;
  std::atomic<bool> has_warned_of_environment = false;

  bool replays(const Task& task) const { return replayed == TaskId{task.phase, task.id}; }
};

// The child's output is read only inside write() and finish(), on the caller's thread. The timeout
// counts only the time spent there waiting for the child.
class Child {
 public:
  using LineHandler = std::function<void(std::string_view line)>;

  Child(const Executable& executable, Task& task, ChildContext& context, LineHandler take_line);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { context_.launcher.end(id_); }

  // Once the child has ended, this does nothing: a command may stop reading, as `head` does.
  void write(std::string_view bytes) {
    if (bytes.size() > input_.size() - input_size_) return write_past_buffer(bytes);
    std::copy(bytes.begin(), bytes.end(), input_.data() + input_size_);
    input_size_ += bytes.size();
  }
  bool has_ended() const { return has_ended_; }

  // Ends the child's input, and takes the rest of its output. Throws AttemptFailed if it failed.
  void finish();

  // Throws AttemptFailed: "the mapper `cmd` WHAT", then its stderr and how to replay the task.
  [[noreturn]] void fail(std::string_view what);

 private:
  using Milliseconds = std::chrono::milliseconds;

  void write_past_buffer(std::string_view bytes);
  void send(std::string_view bytes);
  void pump();
  void wait_for_child();
  void wait_for_descendants();
  void handle(const Pipes::Event& event);
  void take_output(std::string_view bytes);
  [[noreturn]] void time_out();
  std::optional<std::string> failure() const;
  std::optional<std::string> failure_in(const std::vector<int>& stages,
                                        const std::vector<std::size_t>& failed) const;

  const Executable& executable_;
  Task& task_;
  ChildContext& context_;
  LineHandler take_line_;
  LineSplitter lines_;
  TaskLog log_;
  Pipes pipes_;
  pid_t id_ = 0;

  std::array<char, 32 << 10> input_;
  std::size_t input_size_ = 0;
  bool is_sending_ = false;
  bool is_output_open_ = true;
  bool are_errors_open_ = true;
  std::optional<Exit> exit_;
  int waits_since_exit_ = 0;
  std::chrono::steady_clock::duration quiet_since_exit_{};
  bool has_ended_ = false;
};

// The longest line that a task may hold in memory.
std::size_t longest_line(const Task& task);

}  // namespace splitmr::streaming
