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

// --top N
Option top_option(JobSpec& spec);
// --missing and --decimal-comma
std::vector<Option> number_options(NumberStyle& style);
// Cuts at each comma that follows no backslash.
std::vector<std::string> split_list(std::string_view list);
// For count and sort --by: reads each file as its suffix says, and refuses a field that no record
// has.
void read_by_fields(JobSpec& spec);
// Returns whether -o names a table. If so, the job is to write these columns.
bool choose_table(Command& command, std::vector<std::string> columns);

}  // namespace splitmr::cli
