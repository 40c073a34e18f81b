// splitmr python
#include <splitmr/detail/console.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/own_files.h"
#include "external/python/python_job.h"

namespace splitmr::cli {

void python(const Arguments& arguments, Command& command) {
  CommandLine line(
      {"splitmr python JOB.py [options] INPUT... [OUTPUT] [-- THE JOB'S OWN ARGUMENTS]",
       "Runs a Python job that uses mrjob's API. mrjob need not be installed. The job runs under "
       "$SPLITMR_PYTHON, which pip's splitmr sets, or else python3. OUTPUT is a new folder, or - "
       "to print the result. With one INPUT, the default is to print.",
       "splitmr python word_count.py book.txt\n"
       "splitmr python top_words.py --steps kept books/ -o top.txt -- --count 20\n"
       "PYTHONPATH=$(splitmr python --path) python3 test_job.py"});
  python::Script script{python_folder()};
  line.add("Python", {{"class", "NAME", "the job's class (default: the one that the file runs)",
                       [&](const std::string& name) { script.class_name = name; }},
                      {"path", "", "print the folder of the Python package, and exit",
                       [&](const std::string& /*none*/) {
                         print(script.library + "\n");
                         throw HelpShown();
                       }}});
  add_step_options(line, command);
  add_field_option(line, command.spec);
  add_job_options(line, command);
  for (const char* refused : {"--stream", "--task"}) line.find(refused)->help.clear();
  command.prints_lone_input = true;

  const auto own = std::ranges::find(arguments, "--");
  if (own != arguments.end()) script.arguments.assign(own + 1, arguments.end());
  JobSpec& spec = command.spec;
  Arguments paths = line.parse({arguments.begin(), own}, 1);
  if (command.stream != Stream::none)
    throw UsageError(
        "a Python job is no filter. Leave out --stream, or use splitmr-spark to run it on a "
        "cluster.");
  script.path = paths.front();
  const python::Description job = python::describe(script, spec.settings, command.resolved);
  if (!job.help.empty()) {
    print(job.help);
    throw HelpShown();
  }
  take_paths(line, {paths.begin() + 1, paths.end()}, command);
  command.name = std::filesystem::path(script.path).filename();
  command.job_files = job.modules;
  command.job_files.push_back(script.path);
  for (const StreamingJob::ShippedFile& file : job.files) command.job_files.push_back(file.path);

  const JobSpec given = spec;
  for (std::size_t i = 0; i < job.steps.size(); ++i) {
    if (i > 0) {
      command.earlier_steps.emplace_back(command.program, spec);
      spec = for_later_step(given);
    }
    command.program = python::make_step_program(job, i, spec);
  }
}

}  // namespace splitmr::cli
