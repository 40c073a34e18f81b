// splitmr grep
#include "examples/grep.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <filesystem>

#include "cli/commands.h"
#include "frontend/spark/spark.h"

namespace splitmr::cli {
namespace {

bool is_there(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// grep(1) takes its pattern first. With three or more operands, here that is an INPUT which is not
// there, and it pushes a real input into OUTPUT's place. Either stops the job, and the error then
// needs these words.
std::string advice_on_order(const JobSpec& spec, std::string_view error) {
  if (spec.inputs.empty()) return "";
  const std::string& first = spec.inputs.front();
  const bool is_first_missing = first != "-" && !is_uri(first) && !is_there(first) &&
                                error.find(printable(first)) != error.npos;
  const bool is_output_taken = !spec.output_is_file && spec.output != "-" &&
                               is_there(spec.output) && !is_there(spec.output + "/_SUCCESS");
  if (!is_first_missing && !is_output_taken) return "";
  return fmt::format(
      " If {0} is the pattern, it goes last: splitmr grep INPUT... OUTPUT {0}. Or give it with -e, "
      "to print the result: splitmr grep -e {0} INPUT...",
      shell_word(first));
}

}  // namespace

void grep(const Arguments& arguments, Command& command) {
  CommandLine line(
      {"splitmr grep [options] REGEX INPUT  |  -e REGEX INPUT...  |  INPUT... OUTPUT REGEX",
       "Writes `count TAB match` for each distinct match of REGEX, most frequent first. The first "
       "two forms print the result. The third is Hadoop's, and writes a new folder. The syntax of "
       "REGEX is close to Java's.",
       "splitmr grep 'ERROR [A-Za-z]+' logs/\n"
       "splitmr grep --group 1 --top 10 'GET ([^ ?]+)' access.log\n"
       "splitmr grep -i -F -e --force notes.txt todo.txt"});
  JobSpec& spec = command.spec;
  std::optional<std::string> regex;
  PatternOptions options;
  line.add("Matching",
           {{"ignore-case,i", "", "ignore letter case", turn_on(options.ignore_case)},
            {"regexp,e", "REGEX", "the pattern; all other arguments are then INPUTs",
             [&](const std::string& text) {
               if (regex) throw UsageError("-e is given twice. Join the patterns with |.");
               regex = text;
             }},
            {"fixed-strings,F", "", "treat REGEX as plain text", turn_on(options.is_literal)},
            {"ascii", "", R"(\w, \d, \s and \b match only ASCII)", turn_on(options.is_ascii)},
            {"group", "N", "count capture group N, not the whole match", [&](const std::string& n) {
               options.group = static_cast<int>(parse_number(n, "--group", 0, INT32_MAX));
             }}});
  Results results;
  results.add_options(line, spec);
  add_field_option(line, spec);
  add_built_in_options(line, command);
  spec.top = unlimited;
  Arguments operands = line.parse(arguments, 0);
  const bool may_print = spec.inputs.empty() && spec.output.empty() && !command.is_one_task();
  if (may_print && (regex || operands.size() == 2)) spec.output = "-";
  if (!regex) {
    line.require(operands, 1);
    const auto pattern = may_print && operands.size() == 2 ? operands.begin() : operands.end() - 1;
    regex = *pattern;
    operands.erase(pattern);
  }
  take_paths(line, operands, command);
  results.apply(spec);

  const Pattern pattern(*regex, options);
  spec.own_memory = pattern.memory();
  const bool is_table = choose_table(command, {"match", "count"});
  if (!is_table && spec.select.field) spec.output_format = escaped_output();
  command.program = make_program(Grep{pattern, is_table, results.min_count});
}

int run_grep(const Arguments& arguments) {
  Command command{"grep"};
  spark::share_resolved_options(command);
  try {
    grep(arguments, command);
    execute(command);
  } catch (const BrokenPipe&) {
    throw;
  } catch (const UsageError& error) {
    throw UsageError(error.what() + advice_on_order(command.spec, error.what()));
  } catch (const Error& error) {
    throw Error(error.what() + advice_on_order(command.spec, error.what()));
  }
  return 0;
}

}  // namespace splitmr::cli
