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

// grep(1) takes its pattern first. Here that is an INPUT which is not there, and it pushes a real
// input into OUTPUT's place. Either stops the job, and the error then needs these words.
std::string advice_on_order(const JobSpec& spec, std::string_view error) {
  if (spec.inputs.empty()) return "";
  const std::string& first = spec.inputs.front();
  const bool is_first_missing = first != "-" && !is_uri(first) && !is_there(first) &&
                                error.find(printable(first)) != error.npos;
  const bool is_output_taken =
      !spec.output_is_file && is_there(spec.output) && !is_there(spec.output + "/_SUCCESS");
  if (!is_first_missing && !is_output_taken) return "";
  return fmt::format(" If {0} is the pattern, it goes last: splitmr grep INPUT... OUTPUT {0}",
                     shell_word(first));
}

}  // namespace

void grep(const Arguments& arguments, Command& command) {
  CommandLine line(
      {"splitmr grep [options] INPUT... OUTPUT REGEX   (the pattern goes last)",
       "Writes `count TAB match` for each match of REGEX, most frequent first, in one "
       "part. The syntax is close to Java's. Put -- before a REGEX that starts with a dash.",
       "splitmr grep logs/ - 'ERROR [A-Za-z]+'\n"
       "splitmr grep --group 1 --top 10 access.log - 'GET ([^ ?]+)'\n"
       "splitmr grep -i -F notes.txt - -- --force"});
  PatternOptions options;
  line.add("Matching",
           {{"ignore-case,i", "", "match letters in either case", turn_on(options.ignore_case)},
            {"fixed-strings,F", "", "take REGEX as plain text", turn_on(options.is_literal)},
            {"ascii", "", R"(\w, \d, \s and \b know only ASCII)", turn_on(options.is_ascii)},
            {"group", "N", "count the text of this group, and not the whole match",
             [&](const std::string& n) {
               options.group = static_cast<int>(parse_number(n, "--group", 0, INT32_MAX));
             }},
            top_option(command.spec)});
  add_job_options(line, command);
  command.spec.top = unlimited;
  const std::string regex = parse_job(line, arguments, command, 1).front();
  const Pattern pattern(regex, options);
  command.spec.own_memory = pattern.memory();
  command.program = make_program(Grep{pattern, choose_table(command, {"match", "count"})});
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
