// Running a job as a program: signals, messages and exit statuses.
#include "frontend/program/execute.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>
#include <splitmr/stop_on_signal.h>

#include <csignal>

#include "frontend/check/check.h"
#include "frontend/filter/filter.h"
#include "frontend/program/summary.h"
#include "frontend/report/progress.h"
#include "frontend/report/views.h"
#include "frontend/spark/spark.h"
#include "laboratory/faults/faults.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

JobResult run_in_view(const Command& command, Step step, Views& views, RunControl control,
                      Arguments& notices) try {
  views.watch(step, control);
  std::optional<Progress> progress(std::in_place, !command.quiet, step.output.is_standard_output(),
                                   &notices);
  control.observers.push_back(&*progress);
  JobResult result = run_step(step, control);
  progress.reset();
  views.finish_step(result);
  return result;
} catch (const TaskFailed& failure) {
  views.fail(failure);
  throw with_replay_advice(failure, command);
} catch (const Error& error) {
  views.fail(error);
  throw;
}

std::vector<JobResult> run_job(const Command& command, Steps steps, Arguments& notices) {
  const StopOnSignal signals;
  const RunControl control{.stop = signals.token()};
  if (command.replayed) {
    steps.all.resize(steps.first + 1);
    replay_task(steps.all.back(), *command.replayed);
  }
  Views views(command, control.stop);
  std::vector<JobResult> results = run_steps(steps, control.stop, [&](const Step& step) {
    return run_in_view(command, step, views, control, notices);
  });
  views.finish();
  return results;
}

// Calls `run` with an observer that prints notices and tasks' messages, but no progress bar.
template <class Run>
auto run_plainly(const Run& run) {
  const StopOnSignal signals;
  Progress messages(false, true);
  return run(RunControl{.stop = signals.token(), .observers = {&messages}});
}

// Prints a plan's notices however the job ends. They follow its counters, where they are seen.
struct LastNotices {
  LastNotices() = default;
  LastNotices(const LastNotices&) = delete;
  LastNotices& operator=(const LastNotices&) = delete;
  ~LastNotices() { std::ranges::for_each(all, print_notice); }

  Arguments all;
};

// If stdin, stdout or stderr were closed, the next file opened would take its number, and get our
// messages.
void hold_standard_descriptors() {
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    // Opened the wrong way round, so that using it still fails.
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

void execute(const Command& command) {
  // Left to itself, glibc raises these to the largest block freed, and every thread keeps one.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
  if (command.json && command.spec.output == "-") {
    throw UsageError(
        "--json and OUTPUT - would both use standard output. Name a folder as OUTPUT.");
  }
  if (spark::is_task()) return run_plainly(std::bind_front(spark::run_task, std::cref(command)));
  if (command.is_one_task() && !spark::is_driver()) {
    return run_plainly(
        std::bind_front(run_filter, std::cref(command), steps_of(command).all.front()));
  }
  if (command.task) throw UsageError("--task goes with --stream. Add that, or leave it out.");
  LastNotices notices;
  const std::vector<JobResult> results =
      spark::is_driver() ? run_plainly(std::bind_front(spark::run_job, std::cref(command)))
                         : run_job(command, steps_of(command), notices.all);
  if (!command.quiet) print_summary(command, results);
  print_data_notices(command, results);
  if (command.json) print_json(results);
}

int guarded_main(int argc, char** argv, const std::function<int(const Arguments&)>& run) {
  hold_standard_descriptors();
  // A write then fails with an error, and the job can clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const auto fail = [](std::string_view message, int status) {
    print_notice(message);
    return status;
  };
  try {
    return run(spark::join(Arguments(argv + std::min(argc, 1), argv + argc)));
  } catch (const HelpShown&) {
    return 0;
  } catch (const BrokenPipe&) {
    return 0;
  } catch (const UsageError& error) {
    return fail(error.what(), 2);
  } catch (const Error& error) {
    return fail(error.what(), 1);
  } catch (const std::bad_alloc&) {
    return fail("the system has no more memory to give. Lower --memory or --threads.", 1);
  } catch (const std::exception& error) {
    return fail(printable(error.what()), 1);
  }
}

int program_main(int argc, char** argv, std::shared_ptr<const Program> program, JobSpec defaults) {
  const std::string_view path = argc > 0 ? argv[0] : "job";
  Command command{std::string(last_name(path)), std::move(program), std::move(defaults)};
  return guarded_main(argc, argv, [&](const Arguments& arguments) {
    const std::string name = shell_word(path);
    const auto prepare = [&](const Arguments& words) {
      CommandLine line(
          {name + " [options] INPUT... OUTPUT",
           "A MapReduce job. OUTPUT is a new folder, or - to print the result.",
           fmt::format("{0} input.txt -\n{0} --reduces 4 logs/ out/\nsplitmr check {0} input.txt",
                       name)});
      add_field_option(line, command.spec);
      add_job_options(line, command);
      take_paths(line, line.parse(words, 0), command);
    };
    if (!arguments.empty() && arguments.front() == check_marker)
      return check(command, [&] { prepare({arguments.begin() + 1, arguments.end()}); });
    spark::share_resolved_options(command);
    prepare(arguments);
    execute(command);
    return 0;
  });
}

}  // namespace splitmr
