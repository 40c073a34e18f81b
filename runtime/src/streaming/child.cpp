#include "streaming/child.h"

#include <fmt/core.h>
#include <splitmr/chunk_buffer.h>
#include <splitmr/printable.h>

#include <csignal>
#include <cstring>

#include "streaming/environment.h"

namespace splitmr::streaming {
namespace {

using namespace std::chrono_literals;

// How a shell reports a program that a signal killed.
constexpr int killed_by = 128;

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("signal {} (SIG{})", signal, name)
                         : fmt::format("signal {}", signal);
}

std::string how_to_replay(const Task& task, const ChildContext& context) {
  if (context.job.replay_command.empty() || context.replays(task)) return "";
  const bool has_pipe = std::ranges::any_of(task.job->splits.files(), &InputFile::is_pipe);
  return fmt::format("\n  To replay just this task{}:\n    {} {}:{}",
                     has_pipe ? ", pipe the same input to" : "", context.job.replay_command,
                     task.is_map() ? "map" : "reduce", task.id);
}

// The stages of a shell's pipeline that failed of something other than a broken pipe. The last
// comes first, since those before it may have failed only because it did.
std::vector<std::size_t> failed_stages(const Pipeline& pipeline) {
  const std::vector<int>& stages = pipeline.statuses;
  std::vector<std::size_t> failed;
  for (std::size_t i = stages.size(); i-- > 0;) {
    if (stages[i] != 0 && stages[i] != killed_by + SIGPIPE) failed.push_back(i);
  }
  // Python turns the signal into an exception, and exits with a status of its own.
  if (failed.size() == 1 && failed[0] + 1 < stages.size() &&
      (stages[failed[0]] == 1 || stages[failed[0]] == 120) && pipeline.has_python_broken_pipe) {
    failed.clear();
  }
  return failed;
}

}  // namespace

ChildContext::ChildContext(StreamingJob streaming_job, const JobSpec& spec)
    : job(std::move(streaming_job)),
      output(spec.output),
      replayed(spec.only_task),
      timeout(spec.settings.number(keys::task_timeout)),
      exit_is_failure(spec.settings.flag(keys::exit_is_failure)),
      reporter_prefix(spec.settings.text(keys::reporter_prefix)),
      launcher(WorkFolder(job.files, spec.temp_dir), job.ends_strays) {}

Child::Child(const Executable& executable, Task& task, ChildContext& context, LineHandler take_line)
    : executable_(executable),
      task_(task),
      context_(context),
      take_line_(std::move(take_line)),
      log_(task, context.reporter_prefix, !context.replays(task)) {
  const Environment environment = make_environment(task, context.output, context.job.environment);
  if (!context.has_warned_of_environment.exchange(true)) {
    for (const std::string& key : environment.left_out) {
      tell(task, printable(key) + " is not in the environment: it is too long, or holds a NUL.");
    }
  }
  if (context.job.is_verbose) {
    tell(task, fmt::format("{} starts for {}", executable.description(), task.description()));
  }
  id_ = context.launcher.start(executable, environment.variables, pipes_.child_ends(), task.stop);
  try {
    pipes_.watch(id_);
  } catch (...) {
    context.launcher.end(id_);
    throw;
  }
}

void Child::write_past_buffer(std::string_view bytes) {
  send({input_.data(), std::exchange(input_size_, 0)});
  if (bytes.size() > input_.size()) return send(bytes);
  write(bytes);
}

void Child::send(std::string_view bytes) {
  if (has_ended_ || bytes.empty()) return;
  pipes_.send(bytes);
  for (is_sending_ = true; is_sending_ && !has_ended_;) pump();
}

void Child::finish() {
  send({input_.data(), std::exchange(input_size_, 0)});
  pipes_.close_input();
  while (!has_ended_) pump();
  context_.launcher.end(id_);
  if (const auto what = failure()) fail(*what);
  log_.finish();
  lines_.finish(take_line_);
}

void Child::pump() {
  if (exit_) {
    wait_for_descendants();
  } else {
    wait_for_child();
  }
  if (exit_ && !is_output_open_ && !are_errors_open_) has_ended_ = true;
}

void Child::wait_for_child() {
  constexpr Milliseconds longest_wait = 24h * 365;
  const bool has_limit = context_.timeout > 0ms && context_.timeout < longest_wait;
  const int unread = pipes_.unread_input();
  const Pipes::Event event = pipes_.wait(has_limit ? context_.timeout : longest_wait);
  handle(event);
  // A child that is working through the input in its pipe is not silent.
  if (event.kind == event.silence && has_limit && pipes_.unread_input() == unread) time_out();
}

// The child has exited, but its pipes are open. They may still hold bytes, or it has left a process
// behind. One that is at work, as in `tee >(sort)`, is waited for; one that sleeps is not.
void Child::wait_for_descendants() {
  const auto start = std::chrono::steady_clock::now();
  const Pipes::Event event = pipes_.wait(50ms);
  quiet_since_exit_ += std::chrono::steady_clock::now() - start;
  if (event.kind == event.output || event.kind == event.sent) quiet_since_exit_ = {};
  handle(event);

  constexpr int enough_to_empty_the_pipes = 200;
  if ((++waits_since_exit_ > enough_to_empty_the_pipes || event.kind == event.silence) &&
      failure()) {
    has_ended_ = true;
  } else if (quiet_since_exit_ < (is_output_open_ ? 2s : 100ms)) {
    return;
  } else if (!has_busy_descendants(id_)) {
    has_ended_ = true;
    if (!is_output_open_) return;
    tell(task_, executable_.description() +
                    " left a process in the background, which was ended. If its output matters, "
                    "end the command with `wait`.");
  } else if (context_.timeout > 0ms &&
             std::chrono::duration_cast<Milliseconds>(quiet_since_exit_) > context_.timeout) {
    time_out();
  }
}

void Child::handle(const Pipes::Event& event) {
  task_.check_stop();  // If so, the child has been killed, and what it says no longer matters.
  switch (event.kind) {
    case Pipes::Event::sent:
      is_sending_ = false;
      break;
    case Pipes::Event::output:
      is_output_open_ = !event.bytes.empty();
      take_output(event.bytes);
      break;
    case Pipes::Event::errors:
      are_errors_open_ = !event.bytes.empty();
      log_.add(event.bytes);
      break;
    case Pipes::Event::exited:
      exit_ = exit_of(id_);
      break;
    case Pipes::Event::silence:
      break;
  }
}

void Child::take_output(std::string_view bytes) {
  lines_.add(bytes, take_line_);
  if (lines_.unfinished().size() <= longest_line(task_)) return;
  throw Error(
      fmt::format("{} printed a line of more than {}, the most that the memory budget allows. "
                  "Raise --memory or lower --threads.",
                  executable_.description(), byte_size(longest_line(task_))));
}

void Child::time_out() {
  fail(fmt::format(
      "timed out: it read, wrote and reported nothing for {} ms. Raise {}, or set it to 0.",
      with_commas(context_.timeout.count()), keys::task_timeout));
}

std::optional<std::string> Child::failure() const {
  if (exit_->signal != 0) return fmt::format("was killed by {}.", signal_name(exit_->signal));
  if (exit_->status != 0) {
    // After `exit 3`, the last pipeline is some earlier one, and does not hold the status.
    const Pipeline& last = log_.last_pipeline();
    const bool is_its_status =
        executable_.is_shell && std::ranges::count(last.statuses, exit_->status) > 0;
    auto what = is_its_status ? failure_in(last.statuses, failed_stages(last))
                              : failure_in({exit_->status}, {0});
    if (what) return what;
  }
  for (const Pipeline& pipeline : log_.hidden_failures()) {
    if (auto what = failure_in(pipeline.statuses, failed_stages(pipeline))) return what;
  }
  return std::nullopt;
}

std::optional<std::string> Child::failure_in(const std::vector<int>& stages,
                                             const std::vector<std::size_t>& failed) const {
  for (const std::size_t stage : failed) {
    const int status = stages[stage];
    const std::string where =
        stages.size() > 1 ? fmt::format(" in stage {} of {}", stage + 1, stages.size()) : "";
    if (executable_.is_shell && status > killed_by && status <= killed_by + SIGSYS) {
      return fmt::format("exited with status {}{}, which stands for {}.", status, where,
                         signal_name(status - killed_by));
    }
    if (!context_.exit_is_failure) continue;
    std::string what = fmt::format("exited with status {}{}.", status, where);
    if (status == 1 && log_.last_message().empty()) {
      what +=
          fmt::format(" If that only means that it found nothing, as with grep, add -D {}=false.",
                      keys::exit_is_failure);
    }
    return what;
  }
  return std::nullopt;
}

void Child::fail(std::string_view what) {
  log_.finish();
  throw AttemptFailed(fmt::format("{} {}{}{}", executable_.description(), what, log_.ending(),
                                  how_to_replay(task_, context_)));
}

std::size_t longest_line(const Task& task) {
  return largest_record(task.job->memory / std::max<std::uint64_t>(task.job->threads, 1));
}

}  // namespace splitmr::streaming
