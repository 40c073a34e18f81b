// splitmr streaming: the command line of `hadoop jar hadoop-streaming.jar`.
#include "external/streaming/streaming.h"

#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <sstream>

#include "cli/commands.h"
#include "external/streaming/command_words.h"
#include "frontend/spark/spark.h"
#include "settings/setting_table.h"

namespace splitmr::cli {
namespace {

using Text = const std::string&;

constexpr std::pair<std::string_view, std::string_view> refused_options[] = {
    {"-inputreader", "It runs no Java. For XML, --record-start '<page>' keeps each element whole."},
    {"-libjars", "It runs no Java."},
    {"-mapdebug", "A failure prints a command that replays the task."},
    {"-reducedebug", "A failure prints a command that replays the task."},
};

// Hadoop lets -input and -file take several words, such as a shell makes of a glob.
Arguments one_value_to_an_option(const Arguments& arguments) {
  Arguments result;
  for (Text argument : arguments) {
    for (const auto& [name, remedy] : refused_options) {
      if (argument != name) continue;
      throw UsageError(fmt::format("splitmr does not have Hadoop's option {}. {}", name, remedy));
    }
    const std::string option = result.size() >= 2 ? result[result.size() - 2] : "";
    if ((option == "-input" || option == "-file") && !argument.starts_with('-')) {
      result.push_back(option);
    }
    result.push_back(argument);
  }
  return result;
}

void ship(StreamingJob& job, std::string path, std::string name = "", bool is_archive = false) {
  path = local_path(path);
  if (name.empty()) name = last_name(without_slashes(path));
  job.files.push_back({std::move(path), std::move(name), is_archive});
}

void ship_list(StreamingJob& job, Text list, bool are_archives) {
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t mark = item.rfind('#');
    ship(job, item.substr(0, mark), mark == std::string::npos ? "" : item.substr(mark + 1),
         are_archives);
  }
}

// Of two, Hadoop takes the first and other programs the last.
Option given_once(Option option) {
  option.apply = [name = option.name, apply = option.apply, is_given = false](Text value) mutable {
    if (std::exchange(is_given, true)) {
      throw UsageError(fmt::format("-{} is given twice. Give it once.", name));
    }
    apply(value);
  };
  return option;
}

// An option that is accepted with the values that describe what splitmr does anyway.
Option only(Text name, const Arguments& values, Text reason) {
  return {name, "NAME", "", [=](Text value) {
            if (std::ranges::count(values, value) > 0) return;
            throw UsageError(fmt::format("splitmr does not have -{} {}: {}. Leave it out.", name,
                                         printable(value), reason));
          }};
}

// -D, as Hadoop Streaming takes it.
void define_or_unset(Command& command, Text assignment) {
  const std::string key = assignment.substr(0, assignment.find('='));
  if (key.size() + 1 == assignment.size()) return command.spec.settings.unset(key);
  define(command.spec.settings, assignment);
}

// Hadoop Streaming would read text, in silence.
void refuse_format_by_key(const Command& command) {
  for (const auto& [name, value, words] : command.given) {
    if ((name != "-D" && name != "jobconf") || command.is_one_task()) continue;
    const std::string key = value->substr(0, value->find('='));
    const std::string format = value->substr(key.size() + 1);
    const Setting* setting = find_setting(key);
    if (setting == find_setting(keys::input_format) && !format.empty() &&
        setting->type.choose(format) != "text") {
      throw UsageError(fmt::format("Hadoop Streaming ignores -D {}. Write -inputformat {}.", key,
                                   shell_word(format)));
    }
  }
}

// `step` is Mapper or Reducer.
bool is_identity(Text command, Text step) {
  return command == "Identity" + step || command == "org.apache.hadoop.mapreduce." + step ||
         command == "org.apache.hadoop.mapred.lib.Identity" + step;
}

Option command_option(Text name, Text help, std::string& command) {
  return given_once({name, "CMD", help, [name, &command](Text text) {
                       if (text.find_first_not_of(" \t\n") == std::string::npos) {
                         throw UsageError(fmt::format("-{} is empty. Give it a command.", name));
                       }
                       command = text;
                     }});
}

std::string parse_variable(Text text) {
  if (text.find('=') != std::string::npos && !text.starts_with('=')) return text;
  throw UsageError(fmt::format("-cmdenv {} has no value. Write NAME=VALUE.", printable(text)));
}

// Takes the names of classes, and NONE and aggregate, out of the commands.
void resolve_names(StreamingJob& job, Settings& settings) {
  if (is_identity(job.mapper, "Mapper")) job.mapper.clear();
  if (is_identity(job.combiner, "Reducer")) job.combiner.clear();
  if (job.reducer == "NONE") settings.set(keys::reduces, 0);
  job.aggregates = strcasecmp(job.reducer.c_str(), "aggregate") == 0;
  if (job.aggregates) job.combiner.clear();  // Hadoop puts aggregate's own in its place.
  if (job.aggregates || job.reducer == "NONE" || is_identity(job.reducer, "Reducer")) {
    job.reducer.clear();
  }
  if (find_setting(keys::partitioner)->type.choose(job.partitioner)) {
    settings.set(keys::partitioner, std::exchange(job.partitioner, ""));
  }
}

// Parses the options of one step into command.spec, and returns the rest of it. What it ships is
// added to `files`.
StreamingJob parse_step(const Arguments& arguments, Command& command, bool takes_output,
                        std::vector<StreamingJob::ShippedFile>& files) {
  CommandLine line(
      {"splitmr streaming [options] -input IN... -output OUTPUT -mapper CMD [-reducer CMD]",
       "Runs a Hadoop Streaming job. The mapper and reducer are commands that read and print "
       "lines. Hadoop's options take one dash or two. `splitmr jar STREAMING.jar` is the same "
       "command, written as for `hadoop jar`. Java jobs do not run.",
       "splitmr streaming -input books/ -output counts/ -mapper map.py -reducer reduce.py\n"
       "splitmr streaming -input app.log -output - -mapper 'cut -d\" \" -f3' -reducer 'uniq -c'\n"
       "splitmr streaming -input books/ -output top/ -mapper a.py -reducer b.py --then -reducer "
       "c.py"});
  JobSpec& spec = command.spec;
  Settings& settings = spec.settings;
  StreamingJob job{.sorts_values = !command.is_checked};
  std::optional<std::int64_t> reduces;
  line.add(
      "Hadoop's options",
      {{"input", "PATH", "a file, folder or glob, or - for stdin; repeatable",
        [&](Text path) { spec.inputs.push_back(path); }},
       {"output", "PATH", "a new folder, or - to print the result",
        [&](Text path) {
          if (std::ranges::count(command.given, "output", &GivenOption::name) > 0)
            throw UsageError("-output is given twice. Give it once.");
          if (takes_output) spec.output = path;
        }},
       command_option("mapper", "the map command (default: lines pass through)", job.mapper),
       command_option("combiner", "a command to run on each map's sorted output", job.combiner),
       command_option("reducer",
                      "the reduce command, NONE or aggregate (default: lines pass through)",
                      job.reducer),
       command_option(
           "partitioner",
           "a command that prints a reduce number for each line, or a Hadoop partitioner class",
           job.partitioner),
       {"file", "PATH", "copy this file to the commands' working folder; repeatable",
        [&](Text path) { ship(job, path); }},
       {"files", "PATH[#NAME],...", "copy several files there; #NAME renames one",
        [&](Text list) { ship_list(job, list, false); }},
       {"archives", "PATH[#NAME],...", "unpack zip or tar files there, each as a folder",
        [&](Text list) { ship_list(job, list, true); }},
       {"cmdenv", "NAME=VALUE", "set an environment variable for the commands",
        [&](Text variable) { job.environment.push_back(parse_variable(variable)); }},
       {"lazyOutput", "", "do not write empty output files", turn_on(job.is_lazy)},
       {"verbose", "", "announce each command as it starts", turn_on(job.is_verbose)}});
  // Hadoop's aliases, and its options that can change nothing here. Only the manual lists them.
  line.add(
      "",
      {given_once({"numReduceTasks", "N", "",
                   [&](Text n) { reduces = parse_number(n, "-numReduceTasks", 0, max_reduces); }}),
       {"cacheFile", "PATH#NAME", "", [&](Text list) { ship_list(job, list, false); }},
       {"cacheArchive", "PATH#NAME", "", [&](Text list) { ship_list(job, list, true); }},
       {"jobconf", "KEY=VALUE", "", [&](Text text) { define_or_unset(command, text); }},
       given_once({"inputformat", "CLASS", "",
                   [&](Text name) { settings.set(keys::input_format, name); }}),
       {"outputformat", "CLASS", "",
        [&](Text name) { settings.set("mapreduce.job.outputformat.class", name); }},
       only("io", {"text"}, "keys and values are lines of text"),
       only("fs", {"file:///", "file:/", "local"}, "it reads local files only"),
       only("jt", {"local"}, "it runs on this machine only")});
  line.add("Streaming",
           {{"verbatim", "", "keep lines as printed, with no added tab", turn_on(job.is_verbatim)},
            {"value-order", "ORDER", "the order of each key's values: sorted (default) or input",
             [&](Text order) {
               job.sorts_values = choice_index(order, "--value-order", {"sorted", "input"}) == 0;
             }},
            {"replay", "TASK", "run only map:N or reduce:N, and print its output",
             [&](Text task) { command.replayed = parse_task(task, "--replay"); }}});
  line.add("Steps", {{"then", "", "start another step, which reads this one's output",
                      [](Text) { throw UsageError("write --then in full, with two dashes."); }}});
  add_step_options(line, command);
  add_field_option(line, command.spec);
  add_job_options(line, command);
  line.find("-D")->apply = [&](Text text) { define_or_unset(command, text); };

  if (const Arguments rest = line.parse(one_value_to_an_option(arguments), 0); !rest.empty()) {
    throw UsageError(fmt::format(
        "{} belongs to no option. Paths follow -input and -output, and a command of several words "
        "needs quotes: -mapper 'python3 map.py'.",
        printable(rest.front())));
  }
  refuse_format_by_key(command);
  ship_list(job, settings.text(keys::cache_files), false);
  ship_list(job, settings.text(keys::cache_archives), true);
  files.insert(files.end(), job.files.begin(), job.files.end());
  if (reduces) settings.set(keys::reduces, *reduces);
  resolve_names(job, settings);
  if (settings.is_set(keys::maps) && !spec.planner_is_chosen) spec.planner = Planner::mapred;
  if (settings.is_set(keys::max_split) && spec.planner == Planner::mapreduce &&
      !spec.planner_is_chosen && settings.text(keys::input_format) != "combine" &&
      !command.is_one_task() && !spark::is_task() &&
      std::ranges::count(command.given, "max-split", &GivenOption::name) == 0) {
    print_notice(
        fmt::format("{} is obeyed here, but Hadoop Streaming ignores it. For its plan, set {} or "
                    "add --planner mapred.",
                    keys::max_split, keys::maps));
  }
  return job;
}

// What the job ships, and any file that one of its commands names, as in `python3 map.py`.
void add_job_files(const StreamingJob& job, std::vector<std::string>& paths) {
  for (const StreamingJob::ShippedFile& file : job.files) paths.push_back(file.path);
  const auto add_if_file = [&](std::string_view word) {
    if (std::error_code error; std::filesystem::is_regular_file(word, error))
      paths.emplace_back(word);
  };
  for (Text command : {job.mapper, job.combiner, job.reducer, job.partitioner}) {
    add_if_file(command);
    for (const auto& word : splitmr::streaming::cut_into_words(command)) add_if_file(word.text);
  }
}

// A step's settings are its own, but for those of the job's output.
void start_next_step(Command& command) {
  JobSpec& spec = command.spec;
  const Settings earlier = command.earlier_steps.emplace_back(nullptr, spec).second.settings;
  spec = for_later_step(spec);
  spec.settings = {};
  spec.planner = Planner::mapreduce;
  spec.planner_is_chosen = false;
  for (const std::string_view key : {keys::compress, keys::compress_codec}) {
    if (earlier.is_set(key)) spec.settings.set(key, earlier.as_written(key));
  }
  command.given.push_back({"then", std::nullopt, {"--then"}});
}

}  // namespace

void streaming(const Arguments& arguments, Command& command) {
  const JobSpec& spec = command.spec;
  const bool takes_output = spec.output.empty();
  command.replay_start = {program_invocation_name, "streaming"};
  std::vector<StreamingJob> jobs;
  std::vector<StreamingJob::ShippedFile> files;
  for (auto start = arguments.begin();; start_next_step(command)) {
    const auto end = std::find(start, arguments.end(), "--then");
    jobs.push_back(parse_step({start, end}, command, takes_output, files));
    if (end == arguments.end()) break;
    start = end + 1;
    if (start == arguments.end() || *start == "--then")
      throw UsageError("no step follows --then. Add its -mapper or -reducer.");
  }
  if (spec.output_is_file && std::ranges::count(command.given, "output", &GivenOption::name) > 0)
    throw UsageError("-output and -o are both given. A job has one output, so leave one out.");
  if (spec.inputs.empty() && !command.is_one_task()) {
    throw UsageError("there is no input. Add -input PATH.");
  }
  if (spec.output.empty() && !command.replayed && !command.is_one_task()) {
    throw UsageError("there is no output. Add -output FOLDER, or -output - to print the result.");
  }

  for (StreamingJob::ShippedFile& file : files) file.path = command.resolved.path(file.path);
  for (StreamingJob& job : jobs) {
    job.files = files;
    add_job_files(job, command.job_files);
  }
  for (std::size_t i = 0; auto& [program, its_spec] : command.earlier_steps)
    program = make_streaming_program(jobs[i++], its_spec.settings);
  command.program = make_streaming_program(jobs.back(), spec.settings);
  if (command.replayed) {
    command.json = false;
    command.quiet = true;
  }
}

}  // namespace splitmr::cli
