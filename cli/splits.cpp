// splitmr splits
#include <fmt/core.h>
#include <splitmr/console.h>
#include <splitmr/json.h>
#include <splitmr/printable.h>

#include "cli/commands.h"

namespace splitmr::cli {
namespace {

void print_json(const Plan& plan, Printer& out) {
  JsonWriter json([&](std::string_view text) { out.print(text); });
  json.object().number("maps", plan.maps()).number("split_size", plan.split_size());
  json.object("settings")
      .number(keys::min_split, plan.options().min)
      .number(keys::max_split, plan.options().max)
      .number(keys::block_size, plan.options().block)
      .end();
  json.array("splits");
  for (std::uint64_t index = 0; index < plan.maps(); ++index) {
    json.object().array("chunks");
    for (const Chunk& chunk : plan.split(index).chunks) {
      json.object().text("path", chunk.file->path);
      json.number("start", chunk.start).number("length", chunk.length).end();
    }
    json.end().end();
  }
  json.end().array("skipped");
  for (const SkippedFile& file : plan.skipped()) {
    json.object().text("path", file.path).text("reason", file.reason).end();
  }
  json.end().end();
}

void print_text(const Plan& plan, Printer& out) {
  for (const std::string& notice : skipped_notices(plan)) out.print(notice + "\n");
  out.print(fmt::format("split size {}: {}\n", with_commas(plan.split_size()),
                        count_of(plan.maps(), "map")));
  for (std::uint64_t index = 0; index < plan.maps(); ++index) {
    for (const Chunk& chunk : plan.split(index).chunks) {
      out.print(fmt::format("split {}  {}  bytes {} to {}\n", index, printable(chunk.file->path),
                            with_commas(chunk.start), with_commas(chunk.end())));
    }
  }
}

}  // namespace

int splits(const Arguments& arguments) {
  CommandLine line({"splitmr splits [options] INPUT...", "Shows how the input is cut into maps.",
                    "splitmr splits --max-split 10m big.txt"});
  JobSpec spec;
  bool json = false;
  line.add("Showing", {{"json", "", "print JSON", turn_on(json)}});
  add_input_options(line, spec);
  spec.inputs = line.parse(arguments, 1);
  const JobPlan job = plan_job(spec);
  for (const std::string& notice : job.notices) print_notice(notice);
  Printer out;
  (json ? print_json : print_text)(job.splits, out);
  out.flush();
  return 0;
}

}  // namespace splitmr::cli
