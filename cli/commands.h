// The subcommands, one to a file. Each takes the arguments that follow its name.
#pragma once

#include <splitmr/decimal.h>

#include "frontend/command/command.h"
#include "frontend/program/execute.h"

namespace splitmr::cli {

// A job fills in a Command, for whoever is to run it.
void wordcount(const Arguments& arguments, Command& command);
void count(const Arguments& arguments, Command& command);
void grep(const Arguments& arguments, Command& command);
void sort(const Arguments& arguments, Command& command);
void streaming(const Arguments& arguments, Command& command);
void python(const Arguments& arguments, Command& command);

// The others return an exit status.
int run_grep(const Arguments& arguments);
int splits(const Arguments& arguments);
int records(const Arguments& arguments);
int sweep(const Arguments& arguments);
int check(const Arguments& arguments);
int advise(const Arguments& arguments);
int lab(const Arguments& arguments);
int settings(const Arguments& arguments);
int new_job(const Arguments& arguments);

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  void (*prepare_job)(const Arguments&, Command&) = nullptr;
  int (*run)(const Arguments&) = nullptr;
};

// Throws a UsageError if there is none of that name.
const Subcommand& find_subcommand(std::string_view name);
// Null if no job has that name.
const Subcommand* find_job_named(std::string_view name);

// For sweep and check: JOB is the first argument that is neither an option nor the value of one in
// `line`. Removes it and returns it.
std::string take_job(CommandLine& line, Arguments& arguments);

// --top, --min-count and --order: which rows a counting job writes, and in which order.
struct Results {
  std::int64_t min_count = 0;
  std::string order;

  void add_options(CommandLine& line, JobSpec& spec);
  // Call after parsing. `totals` are the names of the job's columns after `count`. Returns which of
  // them ranks the rows, if one does.
  std::optional<std::size_t> apply(JobSpec& spec,
                                   const std::vector<std::string>& totals = {}) const;
};

// The options of any job, and those that the four built-in ones share.
void add_built_in_options(CommandLine& line, Command& command);
// Cuts at each comma that follows no backslash.
std::vector<std::string> split_list(std::string_view list);
// Returns whether -o names a table. If so, the job is to write these columns.
bool choose_table(Command& command, std::vector<std::string> columns);

}  // namespace splitmr::cli
