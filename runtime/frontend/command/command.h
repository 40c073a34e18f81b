// A job as a command: its options, and running it as a program should. splitmr::main() and the
// subcommands of splitmr are built from these.
#pragma once

#include <splitmr/main.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "external/resolved_files.h"
#include "frontend/steps/steps.h"

namespace splitmr {

struct Option {
  std::string name;        // "threads"; "recursive,r" also has a short form; ",D" has only that
  std::string value_name;  // "N"; empty for a switch
  std::string help;        // if empty, the option works but --help does not list it
  std::function<void(const std::string& value)> apply;
};

// An Option::apply for a switch.
std::function<void(const std::string&)> turn_on(bool& flag);

struct Help {
  std::string usage;  // "splitmr wordcount [options] INPUT... OUTPUT"
  std::string about;
  std::string examples;  // one to a line
};

// Thrown once --help or --version has been printed. It is no failure.
struct HelpShown {};

// An option as it was given: "threads", or "-D" if it has no long name. A switch has no value.
struct GivenOption {
  std::string name;
  std::optional<std::string> value;
  Arguments words;  // as they were typed
};

class CommandLine {
 public:
  explicit CommandLine(Help help) : help_(std::move(help)) {}

  void add(std::string heading, std::vector<Option> options);
  // The option that `word` is, as in "--threads", "-conf" or "-D"; else null.
  Option* find(std::string_view word);

  // Applies the options in the order given, and returns the other arguments. Throws a UsageError
  // if there are fewer than `least` of those.
  Arguments parse(const Arguments& arguments, std::size_t least) const;
  // That last check alone.
  void require(const Arguments& rest, std::size_t least) const;
  // Has parse() add each option that it applies to `given`.
  void record_in(std::vector<GivenOption>& given) { given_ = &given; }
  // Has parse() call `finish` once it has applied all the options.
  void after_options(std::function<void()> finish) { finish_ = std::move(finish); }

 private:
  Help help_;
  std::vector<std::pair<std::string, std::vector<Option>>> groups_;
  std::vector<GivenOption>* given_ = nullptr;
  std::function<void()> finish_;
};

std::string_view version();

enum class Stream { none, map, reduce };  // --stream

// A job that is ready to run, and the ways in which the user asked to see it.
struct Command {
  std::string name;  // "wordcount"
  // The last step, with the job's inputs, output and resources.
  std::shared_ptr<const Program> program;
  JobSpec spec;
  std::vector<std::pair<std::shared_ptr<const Program>, JobSpec>> earlier_steps;
  std::string steps_folder;
  std::size_t from_step = 1;
  // Files and folders that the job reads beside its input, such as its script.
  std::vector<std::string> job_files;
  ResolvedFiles resolved;

  std::vector<TaskId> failing;
  bool drops_combiner = false;
  // Set by `splitmr check`. A job that has not asked for an order of values then gives them none.
  bool is_checked = false;
  bool keeps_value_order = false;  // it has asked for the input's

  bool prints_lone_input = false;  // one operand is an INPUT, and the result is printed

  bool json = false;
  bool quiet = false;
  bool explain = false;
  std::string keep;    // a folder, or empty
  std::string report;  // a file, or empty
  bool report_keys = false;
  std::optional<TaskId> replayed;
  // How to start the job again, up to its options, if it takes --replay.
  Arguments replay_start;
  // Notices that only the job can give: hints for the summary, and changes to the data, which -q
  // does not hide.
  std::function<std::vector<std::string>(const JobResult&)> hints;
  std::function<std::vector<std::string>()> data_notices;
  // If set, add_job_options() ends by calling this. A sweep uses it to take lists.
  std::function<void(CommandLine&)> adapt_options;

  Stream stream = Stream::none;
  std::optional<std::uint64_t> task;  // --task
  std::vector<GivenOption> given;

  bool is_one_task() const { return stream != Stream::none; }
};

// Throws a UsageError if one of the options `names` was given. `place` is where they do not work.
void refuse_options(const Command& command, const Arguments& names, std::string_view place);

// `spec` for a step that reads the one before: without what says how the job's own input is read.
JobSpec for_later_step(JobSpec spec);
// Throws a UsageError if the settings are wrong. It looks at no input.
Steps steps_of(const Command& command);

// "map:3" or "reduce:0"
TaskId parse_task(const std::string& text, std::string_view option);

// The position of `name` in `names`. Throws a UsageError that lists them if it is not there.
std::size_t choice_index(const std::string& name, std::string_view option,
                         const std::vector<std::string_view>& names);
// The same, as an enum whose values are in the order of `names`.
template <class Enum>
Enum parse_choice(const std::string& name, std::string_view option,
                  const std::vector<std::string_view>& names) {
  return static_cast<Enum>(choice_index(name, option, names));
}

// Applies KEY=VALUE, as -D does.
void define(Settings& settings, const std::string& assignment);

// -D and -conf, and the options that decide what is read and how it is split.
void add_input_options(CommandLine& line, JobSpec& spec);
// The input options, for a command that runs no job. It also accepts the options for running one,
// without listing them, so that a job's command line can be reused.
void add_plan_options(CommandLine& line, JobSpec& spec, bool& quiet);
// The input options, and those for running a job and seeing it.
void add_job_options(CommandLine& line, Command& command);
// --steps and --from-step
void add_step_options(CommandLine& line, Command& command);

// --field
void add_field_option(CommandLine& line, JobSpec& spec);

// Takes `INPUT... OUTPUT` from `paths`, which line.parse() returned. If command.spec.output is set
// already, there is no OUTPUT, and likewise INPUT. Nor is there OUTPUT for one task under --stream,
// and only its map may have an INPUT.
void take_paths(const CommandLine& line, Arguments paths, Command& command);

// If the job reads fields, has it refuse one that no record has.
void check_fields(JobSpec& spec);

// The failure, with the way to run its task or its step again, if there is one.
Error with_replay_advice(const TaskFailed& failure, const Command& command);

}  // namespace splitmr
