// The splitmr program: it finds the subcommand, and runs it.
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "cli/commands.h"
#include "frontend/spark/spark.h"
#include "settings/setting_table.h"

namespace splitmr::cli {
namespace {

int jar(const Arguments& arguments);

constexpr Subcommand subcommands[] = {
    {"wordcount", "count the words in text", wordcount},
    {"count", "group rows by any fields, and count or total them", count},
    {"grep", "count the matches of a pattern, most frequent first", grep, run_grep},
    {"sort", "sort lines, or the rows of a table", sort},
    {"streaming", "run a Hadoop Streaming job: any commands as mapper and reducer", streaming},
    {"jar", "run a Streaming job from a `hadoop jar` command line (no Java)", nullptr, jar},
    {"python", "run a Python job that uses mrjob's API", python},
    {"splits", "show how the input is cut into splits, and why", nullptr, splits},
    {"records", "show what each map reads", nullptr, records},
    {"advise", "recommend split settings for a cluster", nullptr, advise},
    {"lab", "open a live page: drag the split settings, and see what they do", nullptr, lab},
    {"sweep", "run one job at several split settings, and compare them", nullptr, sweep},
    {"check", "test whether a job would give the same answer on a cluster", nullptr, check},
    {"settings", "list every setting, with its source and meaning", nullptr, settings},
    {"new", "write a starter job, in C++ or Python", nullptr, new_job},
};

std::string help(bool has_examples) {
  std::string text =
      "Usage: splitmr COMMAND [options] ARGUMENT...\n\n"
      "MapReduce on one machine, with Hadoop's file splitting.\n\nCommands:\n";
  for (const Subcommand& command : subcommands) {
    text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  }
  if (has_examples)
    text += R"(
Examples:
  splitmr wordcount --top 10 book.txt
  splitmr wordcount --field text --where lang=en docs.parquet -o words.tsv
  splitmr count --by city --sum amount orders.csv -o totals.csv
  splitmr grep 'ERROR [A-Za-z]+' logs/
  splitmr sort --reduces 4 big.txt sorted/
  splitmr streaming -input book.txt -output counts/ -mapper map.py -reducer reduce.py
  splitmr python word_count.py book.txt
  splitmr splits --max-split 10m big.txt
)";
  return text +
         "\n`splitmr COMMAND -h` shows a command's common options, and --help all of "
         "them.\n`splitmr --version` prints the version.\n";
}

// `hadoop jar JAR ARGS...` as arguments of splitmr. The jar is never opened, so it need not exist.
Arguments without_jar(Arguments words) {
  // A handout's $STREAMING_JAR may be unset here, and then an option comes first.
  if (!words.empty() && !words.front().starts_with('-')) {
    const std::string& jar = words.front();
    const bool is_streaming = jar.find("streaming", jar.rfind('/') + 1) != std::string::npos ||
                              std::ranges::count(words, "-mapper") > 0;
    if (!is_streaming) {
      throw UsageError(fmt::format(
          "Java jobs do not run in splitmr, and {} is not Hadoop Streaming's jar. Use a built-in "
          "job such as `splitmr wordcount`, or write the job for `splitmr python` or `splitmr "
          "streaming`.",
          printable(jar)));
    }
    words.erase(words.begin());
  }
  words.insert(words.begin(), "streaming");
  return words;
}

int run(const Arguments& arguments) {
  if (arguments.empty()) {
    print_message(help(false));
    return 2;
  }
  const std::string& name = arguments.front();
  const Arguments rest(arguments.begin() + 1, arguments.end());
  if (name == "help" && !rest.empty()) return run({rest.front(), "--help"});
  if (name == "help" || name == "--help" || name == "-h" || name == "--version") {
    print(name == "--version" ? fmt::format("splitmr {}\n", version()) : help(name != "-h"));
    return 0;
  }
  const Subcommand& subcommand = find_subcommand(name);
  if (subcommand.run != nullptr) return subcommand.run(rest);
  Command command{name};
  spark::share_resolved_options(command);
  subcommand.prepare_job(rest, command);
  execute(command);
  return 0;
}

int jar(const Arguments& arguments) { return run(without_jar(arguments)); }

}  // namespace

const Subcommand* find_job_named(std::string_view name) {
  for (const Subcommand& subcommand : subcommands) {
    if (subcommand.name == name && subcommand.prepare_job != nullptr) return &subcommand;
  }
  return nullptr;
}

const Subcommand& find_subcommand(std::string_view name) {
  Arguments names;
  for (const Subcommand& subcommand : subcommands) {
    if (subcommand.name == name) return subcommand;
    names.emplace_back(subcommand.name);
  }
  if (name == "fs" || name == "dfs")
    throw UsageError(
        "splitmr has no HDFS. Its inputs and outputs are ordinary files, so use ls, cat, cp and "
        "rm.");
  throw UsageError(fmt::format(
      "there is no command {}. {}`splitmr --help` lists the commands.", printable(name),
      name.starts_with('-') ? "Options follow the command; " : did_you_mean(name, names)));
}

}  // namespace splitmr::cli

int main(int argc, char** argv) { return splitmr::guarded_main(argc, argv, splitmr::cli::run); }
