// splitmr sort
#include "examples/sort.h"

#include "cli/commands.h"

namespace splitmr::cli {

void sort(const Arguments& arguments, Command& command) {
  CommandLine line({"splitmr sort [options] INPUT... OUTPUT",
                    "Sorts lines by their bytes, as `LC_ALL=C sort` does. The parts hold equally "
                    "many lines, and joined\nthey are in order.",
                    "splitmr sort names.txt -\n"
                    "splitmr sort --memory 256m --reduces 8 --compress zstd huge.txt sorted/"});
  add_job_options(line, command);
  parse_job(line, arguments, command);
  if (command.spec.settings.number(keys::reduces) == 0) {
    throw UsageError("with 0 reduces nothing is sorted. Give --reduces 1 or more.");
  }
  command.program = make_program(Sort());
}

}  // namespace splitmr::cli
