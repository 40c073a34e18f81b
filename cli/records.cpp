// splitmr records
#include <fmt/core.h>
#include <splitmr/console.h>
#include <splitmr/json.h>
#include <splitmr/printable.h>

#include "cli/commands.h"

namespace splitmr::cli {

int records(const Arguments& arguments) {
  CommandLine line({"splitmr records [options] INPUT...", "Shows what each map reads.",
                    "splitmr records --max-split 20 notes.txt"});
  JobSpec spec;
  bool as_json = false;
  line.add("Showing", {{"json", "", "print one line of JSON for each record", turn_on(as_json)}});
  add_input_options(line, spec);
  spec.inputs = line.parse(arguments, 1);
  const JobPlan job = plan_job(spec);
  check_map_limit(job);
  for (const std::string& notice : job.notices) print_notice(notice);

  Printer out;
  JsonWriter json([&](std::string_view text) { out.print(text); });
  ReadContext context;
  for (std::uint64_t index = 0; index < job.splits.maps(); ++index) {
    if (!as_json) out.print(fmt::format("split {}\n", index));
    for (const Chunk& chunk : job.splits.split(index).chunks) {
      const auto reader = job.format->open(chunk, context);
      for (Record record; reader->next(record);) {
        if (!as_json) {
          out.print(fmt::format("  {}\t{}\n", record.offset, in_quotes(record.whole())));
          continue;
        }
        json.object().number("split", index);
        if (job.format->has_keys()) {
          json.text("key", record.key);
        } else {
          json.number("key", record.offset);
        }
        json.text("value", record.text).end();
      }
    }
  }
  out.flush();
  return 0;
}

}  // namespace splitmr::cli
