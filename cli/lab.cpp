// splitmr lab
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>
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

Response respond(const Request& request, const Bench& bench, bool is_puzzle, Runs& runs) {
  Response response;
  JsonWriter json([&](std::string_view piece) { response.body += piece; });
  Query query = request.query;
  const std::string asked = (request.is_post ? "POST " : "GET ") + request.name;
  if (asked == "GET ") return {200, std::string(page), "text/html; charset=utf-8"};
  json.object();
  if (asked == "GET plan") {
    bench.show_plan(query, json.flag("is_puzzle", is_puzzle));
  } else if (asked == "GET curve") {
    bench.show_curve(query, json);
  } else if (asked == "GET advice") {
    bench.show_advice(query, json);
  } else if (asked == "GET more" || asked == "GET fewer") {
    bench.show_next_count(query, asked == "GET more", json);
  } else if (asked == "GET cut") {
    const std::uint64_t file = take_number(query, "file");
    const std::uint64_t offset = take_number(query, "offset");
    show_cut(bench.plan_at(query), bench.layout_at(query), file, offset, bench.has_bytes(), json);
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

// Names the box, so that the page can show the message beside it.
Response refusal_of(const BadBox& error) {
  Response response{400};
  JsonWriter json([&](std::string_view piece) { response.body += piece; });
  json.object().text("box", error.name).text("message", error.what()).end();
  return response;
}

void open_in_browser(const std::string& url) {
  std::ignore = std::system(
      fmt::format("setsid xdg-open {} </dev/null >/dev/null 2>&1 &", shell_word(url)).c_str());
}

// What, on a command line of splits, stands for the same files.
Arguments input_words(const std::vector<GivenOption>& given, const Arguments& inputs) {
  constexpr std::string_view naming[] = {"size",      "listing",     "recursive", "include",
                                         "exclude",   "hidden",      "binary",    "encoding",
                                         "delimiter", "record-start"};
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
       "Serves a private page where you drag the split settings. It shows the splits, the bytes at "
       "each cut, the stragglers and the best settings for a cluster. If you name a JOB, with no "
       "INPUT or OUTPUT, a button runs it. With no input, the page shows a puzzle. Ctrl-C ends it.",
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
  bool is_puzzle = false;
  if (spec.inputs.empty() && !source.is_absent()) {
    const bool has_sizes =
        spec.maps || spec.settings.is_set(keys::min_split) || spec.settings.is_set(keys::max_split);
    line.parse({"--size", "311349250"}, 0);
    is_puzzle = !has_sizes;
    if (is_puzzle) line.parse({"--min-split", "301349250", "--max-split", "10000"}, 0);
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
      return respond(request, bench, is_puzzle, runs);
    } catch (const BadBox& error) {
      return refusal_of(error);
    } catch (const std::exception& error) {
      return refusal(400, error.what());
    }
  });
  if (!stays_closed && (getenv("DISPLAY") != nullptr || getenv("WAYLAND_DISPLAY") != nullptr))
    open_in_browser(server.url_for_command_line());
  print(server.url() + "\n");
  if (!command.quiet)
    print_message("Open that address in a browser. Ctrl-C ends the laboratory.\n");
  server.run();
  return 0;
}

}  // namespace splitmr::cli
