// splitmr lab
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/stop_on_signal.h>

#include <algorithm>

#include "cli/lab/bench.h"
#include "cli/lab/runs.h"
#include "cli/views/views.h"
#include "frontend/check/reruns.h"

namespace splitmr::cli {
namespace {

// CMake makes this string of the files in lab/page/ and the report's.
constexpr std::string_view page =
#include "lab_page.inc"
    ;

constexpr std::uint64_t most_stepped_bytes = 1 << 20;

std::uint64_t take_number(Query& query, const std::string& name) {
  const auto node = query.extract(name);
  return parse_number(node ? node.mapped() : "", name, 0, INT64_MAX);
}

Response respond(const Request& request, const Bench& bench, Runs& runs) {
  Response response;
  JsonWriter json([&](std::string_view piece) { response.body += piece; });
  Query query = request.query;
  const std::string asked = (request.is_post ? "POST " : "GET ") + request.name;
  if (asked == "GET ") return {200, std::string(page), "text/html; charset=utf-8"};
  json.object();
  if (asked == "GET plan") {
    bench.show_plan(query, json);
  } else if (asked == "GET curve") {
    bench.show_curve(query, json);
  } else if (asked == "GET cut") {
    const std::uint64_t file = take_number(query, "file");
    const std::uint64_t offset = take_number(query, "offset");
    show_cut(bench.plan_at(query), bench.layout(), file, offset, bench.has_bytes(), json);
  } else if (asked == "POST run") {
    const Command command = bench.command_at(query);
    if (!command.program) throw UsageError("there is no job to run. Give one after --.");
    const JobPlan plan = bench.plan_at(query);
    if (!runs.start(command, fmt::to_string(fmt::join(options_of(plan), " ")),
                    plan.splits.total_bytes() <= most_stepped_bytes))
      return refusal(409, "A job is running.");
  } else if (asked == "POST cancel") {
    runs.cancel();
  } else if (asked == "GET runs") {
    runs.show(json);
  } else if (asked == "GET stages") {
    runs.show_stages(take_number(query, "run"), json);
  } else {
    return refusal(404, "There is no such page.");
  }
  json.end();
  return response;
}

// Any user can read a command line, so the browser is given a private file that leads to the URL.
void open_in_browser(const std::string& url, const std::string& folder) {
  const std::string path = join_path(folder, "lab.html");
  File(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), path)
      .write(fmt::format(R"(<!DOCTYPE html><meta http-equiv="refresh" content="0; url={}">)", url));
  setenv("SPLITMR_PAGE", path.c_str(), 1);
  std::ignore = std::system("setsid xdg-open \"$SPLITMR_PAGE\" </dev/null >/dev/null 2>&1 &");
  unsetenv("SPLITMR_PAGE");
}

// What, on a command line of splits, stands for the same files.
Arguments input_words(const std::vector<GivenOption>& given, const Arguments& inputs) {
  constexpr std::string_view naming[] = {"size",      "listing",      "recursive", "include",
                                         "exclude",   "hidden",       "binary",    "encoding",
                                         "delimiter", "record-start", "row-group"};
  Arguments words;
  for (const GivenOption& option : given) {
    if (std::ranges::count(naming, option.name) > 0)
      words.insert(words.end(), option.words.begin(), option.words.end());
  }
  if (std::ranges::any_of(inputs, [](const std::string& input) { return input.starts_with('-'); }))
    words.emplace_back("--");
  words.insert(words.end(), inputs.begin(), inputs.end());
  return words;
}

}  // namespace

int lab(const Arguments& arguments) {
  CommandLine line(
      {"splitmr lab [options] [INPUT...] [-- JOB ARGS...]",
       "Serves a private page on which to drag the split settings, and see the splits, the bytes "
       "at each cut and a cluster's waves. With a JOB, whose ARGS have no INPUT or OUTPUT, a "
       "button runs it. With no input it opens on a puzzle. Ctrl-C ends it.",
       "splitmr lab\nsplitmr lab book.txt -- wordcount\n"
       "splitmr lab --listing logs.txt --planner spark --slots 64"});
  Command command;
  PlanSource source;
  Cluster cluster;
  std::int64_t port = 0;
  bool stays_closed = false;
  line.add("The page", {{"port", "N", "default: any free one",
                         [&](const std::string& n) { port = parse_number(n, "--port", 0, 65535); }},
                        {"no-open", "", "do not start a browser", turn_on(stays_closed)}});
  line.add("The cluster, with --slots", cluster.options());
  source.add_options(line);
  add_plan_options(line, command.spec, command.quiet);
  line.record_in(command.given);

  const auto job_words = std::ranges::find(arguments, "--");
  JobSpec& spec = command.spec;
  spec.inputs = line.parse({arguments.begin(), job_words}, 0);
  if (spec.inputs.empty() && !source.is_absent()) {
    const bool has_sizes =
        spec.maps || spec.settings.is_set(keys::min_split) || spec.settings.is_set(keys::max_split);
    line.parse({"--size", "311349250"}, 0);
    if (!has_sizes) line.parse({"--min-split", "301349250", "--max-split", "10000"}, 0);
  }
  if (job_words != arguments.end()) {
    const Subcommand* job =
        job_words + 1 != arguments.end() ? find_job_named(job_words[1]) : nullptr;
    if (job == nullptr)
      throw UsageError("after --, name a job: wordcount, count, grep, sort, streaming or python.");
    if (source.is_absent()) throw UsageError("a job needs real files. Give INPUT before the --.");
    command.name = job->name;
    prepare_for_reruns(command, "the laboratory", {"--report"}, [](CommandLine& /*line*/) {});
    job->prepare_job({job_words + 2, arguments.end()}, command);
  }
  const Bench bench(command, source, cluster, input_words(command.given, spec.inputs));

  const StopOnSignal signals;
  Runs runs(signals.token());
  Server server(port, [&](const Request& request) -> Response {
    try {
      return respond(request, bench, runs);
    } catch (const std::exception& error) {
      return refusal(400, error.what());
    }
  });
  std::unique_ptr<const Temporary> folder;
  if (!stays_closed && (getenv("DISPLAY") != nullptr || getenv("WAYLAND_DISPLAY") != nullptr)) {
    folder.reset(new auto(Temporary::private_folder(spec.temp_dir, signals.token())));
    open_in_browser(server.url(), folder->path());
  }
  print(server.url() + "\n");
  if (!command.quiet)
    print_message("Open that address in a browser. Ctrl-C ends the laboratory.\n");
  server.run();
  return 0;
}

}  // namespace splitmr::cli
