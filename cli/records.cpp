// splitmr records
#include <algorithm>

#include "cli/commands.h"
#include "cli/views/views.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr::cli {

int records(const Arguments& arguments) {
  CommandLine line(
      {"splitmr records [options] INPUT...",
       "Shows the records that each map reads. It also shows the bytes that a map skips at the "
       "start of its split, and reads past the end. For Parquet, it shows each map's row groups.",
       "splitmr records --max-split 20 notes.txt\n"
       "splitmr records --maps 3 --json notes.txt"});
  JobSpec spec;
  bool json = false;
  bool quiet = false;
  line.add("Showing", {{"json", "", "print one line of JSON for each record", turn_on(json)}});
  add_plan_options(line, spec, quiet);
  spec.inputs = line.parse(arguments, 1);
  const JobPlan job = plan_job(make_step(nullptr, spec));
  check_map_limit(job);
  for (const std::string& notice : job.notices) print_notice(notice);
  if (!quiet) {
    for (const std::string& notice : skipped_notices(job.splits)) print_notice(notice);
  }

  ReadContext context;
  if (spec.memory != 0) context.max_record = largest_record(spec.memory);
  Printer out;
  (json ? print_records_json : print_records)(job, context, out);
  out.flush();
  return 0;
}

}  // namespace splitmr::cli
