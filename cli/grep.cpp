// splitmr grep
#include "examples/grep.h"

#include "cli/commands.h"

namespace splitmr::cli {

void grep(const Arguments& arguments, Command& command) {
  CommandLine line({"splitmr grep [options] INPUT... OUTPUT REGEX",
                    "Writes `count TAB match` for each match of REGEX, most frequent first, in one "
                    "part. The syntax is RE2's.\nPut -- before a REGEX that starts with a dash.",
                    "splitmr grep logs/ - 'ERROR [A-Za-z]+'\n"
                    "splitmr grep --group 1 --top 10 access.log - 'GET ([^ ?]+)'\n"
                    "splitmr grep -i -F notes.txt - -- --force"});
  PatternOptions options;
  line.add("Matching",
           {{"ignore-case,i", "", "match letters in either case", turn_on(options.ignore_case)},
            {"fixed-strings,F", "", "take REGEX as plain text", turn_on(options.is_literal)},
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
  command.program = make_program(Grep{pattern});
}

}  // namespace splitmr::cli
