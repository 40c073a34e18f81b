// A child's stderr: counters, status, and messages for the user.
#pragma once

#include <splitmr/task.h>

#include <deque>
#include <set>
#include <unordered_set>

#include "streaming/line_splitter.h"

namespace splitmr::streaming {

// A pipeline that a shell has reported.
struct Pipeline {
  std::vector<int> statuses;
  bool has_python_broken_pipe = false;  // as the last words on stderr

  auto operator<=>(const Pipeline&) const = default;
};

class TaskLog {
 public:
  TaskLog(Task& task, std::string reporter_prefix, bool is_capped)
      : task_(task), prefix_(std::move(reporter_prefix)), is_capped_(is_capped) {}

  void add(std::string_view bytes);
  void finish();

  // The last status and the last few messages, as indented lines of a failure's message.
  std::string ending() const;
  std::string_view last_message() const;
  const Pipeline& last_pipeline() const { return last_pipeline_; }
  // Those in which a stage failed and the last did not, so that the shell went on.
  const std::set<Pipeline>& hidden_failures() const { return hidden_failures_; }

 private:
  void take_line(std::string_view line);
  void take_pipeline(std::string_view statuses);
  bool take_report(std::string_view report);
  bool take_counter(std::string_view fields);
  void show(std::string_view message);

  Task& task_;
  std::string prefix_;
  bool is_capped_;
  LineSplitter lines_;
  std::uint64_t messages_ = 0;
  std::uint64_t statuses_ = 0;
  std::deque<std::string> last_messages_;
  std::string status_;
  Pipeline last_pipeline_;
  std::set<Pipeline> hidden_failures_;
  std::unordered_set<const std::int64_t*> counters_;
};

// Hands a printable message to whoever watches the job.
void tell(const Task& task, std::string_view message);

// As Java's Long.parseLong(), but blanks around the number are allowed.
std::optional<std::int64_t> parse_long(std::string_view text);

}  // namespace splitmr::streaming
