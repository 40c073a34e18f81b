// The options that every job takes.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/printable.h>

#include <charconv>

#include "engine/job/budget.h"
#include "frontend/command/command.h"
#include "frontend/command/hadoop_task.h"

namespace splitmr {
namespace {

using Text = const std::string&;

char take_escape(std::string_view& rest, Text whole, std::string_view option) {
  constexpr std::string_view letters = "abfnrtv\\'\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
  if (const std::size_t i = letters.find(rest.substr(0, 1)); i != letters.npos && !rest.empty()) {
    rest.remove_prefix(1);
    return meanings[i];
  }
  const bool is_hex = rest.starts_with('x');
  const std::string_view digits = is_hex ? rest.substr(1, 2) : rest.substr(0, 3);
  unsigned char byte = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), byte, is_hex ? 16 : 8);
  if (error != std::errc()) {
    throw UsageError(
        fmt::format(R"({} {} has a bad escape. Use \n, \r, \t, \0, \xHH, or \\ for a backslash.)",
                    option, printable(whole)));
  }
  rest.remove_prefix(end - rest.data());
  return static_cast<char>(byte);
}

std::string unescape(Text text, std::string_view option) {
  std::string bytes;
  for (std::string_view rest = text; !rest.empty();) {
    const char c = rest.front();
    rest.remove_prefix(1);
    bytes += c == '\\' ? take_escape(rest, text, option) : c;
  }
  return bytes;
}

// An option that is short for a key. It is parsed here so that an error names the option.
Option size_option(Text name, std::string_view key, Text help, Settings& settings) {
  return {name, "SIZE", help,
          [=, &settings](Text size) { settings.set(key, parse_size(size, "--" + name)); }};
}

Option path_option(Text name, Text value_name, Text help, std::string& path) {
  return {name, value_name, help, [=, &path](Text value) {
            if (value.empty())
              throw UsageError(fmt::format("--{} is empty. Name a {}.", name, value_name));
            path = value;
          }};
}

std::vector<Option> output_options(JobSpec& spec) {
  return {
      {"reduces", "N",
       "the number of reduces, each of which writes one file (default: 1); 0 runs only the maps",
       [&](Text n) {
         spec.settings.set(keys::reduces, parse_number(n, "--reduces", 0, max_reduces));
       }},
      {"compress", "CODEC", "compress the output: gzip, bzip2, zstd, xz or deflate",
       [&](Text codec) {
         spec.settings.set(keys::compress, "true");
         spec.settings.set(keys::compress_codec, codec);
       }},
      {"overwrite", "", "replace OUTPUT if it is an earlier job's output", turn_on(spec.overwrite)},
      {"no-sync", "", "do not wait for the output to reach the disk",
       [&](Text) { spec.sync = false; }}};
}

std::vector<Option> running_options(JobSpec& spec) {
  return {
      {"threads", "N", "the number of threads (default: one for each available core)",
       [&](Text n) { spec.threads = parse_number(n, "--threads", 1, max_threads); }},
      {"memory", "SIZE", "the memory limit (default: a quarter of what is available)",
       [&](Text size) {
         // 0 would mean the default. With 1, the budget refuses and says how much is needed.
         spec.memory = std::max<std::int64_t>(parse_size(size, "--memory"), 1);
       }},
      {"temp-dir", "DIR", "the folder for temporary files (default: TMPDIR, else beside OUTPUT)",
       [&](Text folder) { spec.temp_dir = folder; }},
      {"classic", "",
       "run as Hadoop does: each task has one thread, and each map combines only its own output",
       turn_on(spec.classic)}};
}

}  // namespace

std::size_t choice_index(const std::string& name, std::string_view option,
                         const std::vector<std::string_view>& names) {
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return found - names.begin();
  throw UsageError(fmt::format("{} {} is unknown. Use {} or {}.", option, printable(name),
                               fmt::join(names.begin(), names.end() - 1, ", "), names.back()));
}

void define(Settings& settings, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw UsageError(
        fmt::format("-D {} is not a setting. Write -D KEY=VALUE.", printable(assignment)));
  }
  settings.set(assignment.substr(0, equals), assignment.substr(equals + 1));
}

TaskId parse_task(const std::string& text, std::string_view option) {
  const bool is_map = text.starts_with("map:");
  if (!is_map && !text.starts_with("reduce:")) {
    throw UsageError(
        fmt::format("{} {} is not a task. Write map:N or reduce:N.", option, printable(text)));
  }
  const auto id = parse_number(text.substr(text.find(':') + 1), option, 0, INT64_MAX);
  return {is_map ? Phase::map : Phase::reduce, static_cast<std::uint64_t>(id)};
}

void refuse_options(const Command& command, const Arguments& names, std::string_view place) {
  for (const GivenOption& option : command.given) {
    if (std::ranges::count(names, option.name) == 0) continue;
    throw UsageError(fmt::format("{}{} does not go with {}. Leave it out.",
                                 option.name.starts_with('-') ? "" : "--", option.name, place));
  }
}

void add_input_options(CommandLine& line, JobSpec& spec) {
  Settings& settings = spec.settings;
  line.add("Settings",
           {{",D", "KEY=VALUE", "change a Hadoop setting; `splitmr settings` lists them",
             [&](Text assignment) { define(settings, assignment); }},
            {"conf", "FILE", "read settings from a Hadoop XML file (also -conf)", [&](Text path) {
               // As spark-submit spells -D.
               if (path.starts_with("spark.") && path.find('=') != path.npos)
                 return define(settings, path);
               settings.load(path, spec.memory != 0 ? spec.memory : Machine::here().memory / 4);
             }}});
  line.add(
      "Input",
      {{"recursive,r", "", "read sub-folders too",
        [&](Text) { settings.set(keys::recursive, "true"); }},
       {"include", "GLOB", "read only the files whose names match",
        [&](Text glob) { spec.include.push_back(glob); }},
       {"exclude", "GLOB", "skip the files and folders whose names match",
        [&](Text glob) { spec.exclude.push_back(glob); }},
       {"hidden", "", "also read files whose names start with _ or .", turn_on(spec.hidden)},
       {"binary", "", "read files as plain bytes, without detecting their type",
        turn_on(spec.binary)},
       {"input-format", "NAME",
        "text, csv, jsonl, parquet, wholefile, keyvalue, nline, combine or fixed",
        [&](Text name) { settings.set(keys::input_format, name); }},
       {"delimiter", "TEXT", "the text that ends a record, such as '\\0' (default: LF, CR or CRLF)",
        [&](Text text) { settings.set(keys::delimiter, unescape(text, "--delimiter")); }},
       {"record-start", "REGEX", "start a new record at each line that matches",
        [&](Text regex) {
          if (regex.empty()) throw UsageError("--record-start is empty. Give it a pattern.");
          spec.record_start = regex;
        }},
       {"encoding", "NAME", "the input's encoding, such as latin1; `iconv -l` lists them",
        [&](Text name) { spec.encoding = name; }}});
  line.add(
      "Tables",
      {{"separator,t", "SEP",
        "the field separator, such as '\\t' (default: whitespace; detected in CSV)",
        [&](Text text) {
          if (text.empty()) throw UsageError("-t is empty. Give it a separator.");
          spec.table.separator = text.size() == 1 ? text : unescape(text, "-t");
        }},
       {"header", "", "each CSV file starts with a header",
        [&](Text) { spec.table.has_header = true; }},
       {"no-header", "", "CSV files have no header", [&](Text) { spec.table.has_header = false; }},
       {"skip-lines", "N", "skip the N lines above each table's header",
        [&](Text n) { spec.table.skip_lines = parse_number(n, "--skip-lines", 0, INT64_MAX); }},
       {"quotes", "RULE",
        R"(how CSV escapes a quote: double (""; default), backslash (\" too) or none (quotes are plain text))",
        [&](Text name) {
          spec.table.quotes =
              parse_choice<Quotes>(name, "--quotes", {"double", "backslash", "none"});
        }},
       {"bad-rows", "RULE",
        "for a row of the wrong length, or invalid JSON: fail (default), pad or skip",
        [&](Text name) {
          spec.table.bad_rows = parse_choice<BadRows>(name, "--bad-rows", {"fail", "pad", "skip"});
        }}});
  line.add(
      "Splits, where split size = max(min-split, min(max-split, block-size))",
      {size_option("min-split", keys::min_split,
                   "the minimum split size, in bytes or as 64k, 10m, 1g", settings),
       size_option("max-split", keys::max_split, "the maximum split size, such as 10m", settings),
       {"block-size", "SIZE", "the block size (default: 128m)",
        [&](Text size) {
          settings.set(keys::block_size, parse_size(size, "--block-size"));
          spec.block_size_is_for_all = true;
        }},
       {"maps", "N", "choose the split size that gives N maps, or the nearest possible number",
        [&](Text n) { spec.maps = parse_number(n, "--maps", 1, SplitOptions::no_max); }},
       {"no-split", "", "give each file one map", turn_on(spec.no_split)},
       {"slots", "N", "how many tasks the cluster runs at once (default: this machine's cores)",
        [&](Text n) { spec.slots = parse_number(n, "--slots", 1, 10'000'000); }},
       {"planner", "NAME",
        "whose split rules to use: mapreduce (default), mapred (Hadoop's old API) or spark (Spark "
        "SQL)",
        [&](Text name) {
          spec.planner = parse_choice<Planner>(name, "--planner", {"mapreduce", "mapred", "spark"});
          spec.planner_is_chosen = true;
        }}});
}

void add_plan_options(CommandLine& line, JobSpec& spec, bool& quiet) {
  add_input_options(line, spec);
  for (std::vector<Option> options : {output_options(spec), running_options(spec)}) {
    for (Option& option : options) option.help.clear();
    line.add("", options);
  }
  line.add("", {{"quiet,q", "", "", turn_on(quiet)}});
}

void add_job_options(CommandLine& line, Command& command) {
  JobSpec& spec = command.spec;
  line.record_in(command.given);
  add_input_options(line, spec);
  line.add("Output",
           {{",o", "FILE", "write one file, not a folder; .gz compresses it", [&](Text path) {
               if (spec.output_is_file)
                 throw UsageError("-o is given twice. A job has one output.");
               if (path.empty()) throw UsageError("-o is empty. Name a FILE.");
               spec.output = path;
               spec.output_is_file = true;
             }}});
  line.add("Output", output_options(spec));
  line.add("Running", running_options(spec));
  line.add(
      "Inspecting a run",
      {{"json", "", "print the counters as JSON", turn_on(command.json)},
       {"quiet,q", "", "hide the progress bar and summary, but not notices about the data",
        turn_on(command.quiet)},
       {"explain", "", "show sample records at each stage; implies --classic",
        turn_on(command.explain)},
       path_option("keep", "DIR", "save every stage's records in a new folder; implies --classic",
                   command.keep),
       path_option("report", "FILE.html", "write a web page of the splits, tasks and skew",
                   command.report),
       {"report-keys", "", "include the most frequent keys and the top results in the report",
        turn_on(command.report_keys)}});
  line.add(
      "Experiments",
      {{"fail", "TASK", "make map:N or reduce:N fail once, part-way; implies --classic",
        [&](Text task) { command.failing.push_back(parse_task(task, "--fail")); }},
       {"no-combiner", "", "turn the combiner off, so that every map output record is shuffled",
        turn_on(command.drops_combiner)}});
  line.add("As a Hadoop Streaming filter, with no INPUT or OUTPUT",
           {{"stream", "STEP",
             "run only map or reduce, on standard input, as in: --stream map | LC_ALL=C sort | "
             "--stream reduce",
             [&](Text name) {
               command.stream = Stream{1 + parse_choice<int>(name, "--stream", {"map", "reduce"})};
             }},
            {"task", "N", "the number of this map or reduce (default: from Hadoop's environment)",
             [&](Text n) { command.task = parse_number(n, "--task", 0, max_maps); }}});
  if (command.adapt_options) command.adapt_options(line);
}

void add_step_options(CommandLine& line, Command& command) {
  line.add("Steps",
           {path_option("steps", "DIR", "keep the output of earlier steps, as DIR/step-N",
                        command.steps_folder),
            {"from-step", "N", "start at step N, with the output that --steps DIR kept",
             [&](Text n) { command.from_step = parse_number(n, "--from-step", 1, INT32_MAX); }}});
}

void add_field_option(CommandLine& line, JobSpec& spec) {
  line.add("Choosing text and rows",
           {{"field", "FIELD", "read only this column, JSON path or field number", [&](Text field) {
               if (spec.select.field) throw UsageError("--field is given twice. A job reads one.");
               spec.select.field = field;
             }}});
}

void take_paths(const CommandLine& line, Arguments paths, Command& command) {
  JobSpec& spec = command.spec;
  const bool takes_input = spec.inputs.empty() && !command.is_one_task();
  if (spec.output.empty() && !command.is_one_task()) {
    if (command.prints_lone_input && takes_input && paths.size() == 1) paths.emplace_back("-");
    line.require(paths, 1);
    spec.output = paths.back();
    paths.pop_back();
  }
  line.require(paths, takes_input ? 1 : 0);
  spec.inputs.insert(spec.inputs.end(), paths.begin(), paths.end());
  if (command.is_one_task()) inherit_hadoop_settings(spec.settings);
}

}  // namespace splitmr
