// splitmr wordcount
#include <fmt/format.h>
#include <splitmr/detail/format_names.h>
#include <splitmr/printable.h>

#include "cli/commands.h"
#include "examples/phrase_count.h"
#include "examples/word_count.h"

namespace splitmr::cli {
namespace {

using Rule = PhraseCount::Rule;
using Text = const std::string&;

// The words of JSON's own text would include its names and escapes, with plausible totals.
void refuse_json(JobSpec& spec) {
  const std::string format =
      spec.settings.is_set(keys::input_format) ? spec.settings.text(keys::input_format) : "";
  if (spec.select.field || spec.binary || format == "text") return;
  spec.table.finds_json = true;
  spec.table.on_table = [format, has_where = spec.select.is_set()](const Table& table,
                                                                   const InputFile& file) {
    if (!table.has_types || (format == "jsonl" && text_format_named(file.path) != ".jsonl")) return;
    throw UsageError(fmt::format(
        "{} is {}, so say which field holds the text, as in --field text. {}. To count the words "
        "of each record's JSON instead, add --input-format text{}.",
        input_name(file.path), file.is_parquet ? "Parquet" : "JSON Lines", table.describe_fields(),
        has_where && !file.is_parquet ? ", and leave out --where" : ""));
  };
}

std::vector<std::string> hint_on_words(const JobResult& result) {
  const std::int64_t marked = result.counters.get("WORDS.WITH_UNICODE_MARKS");
  if (marked == 0) return {};
  return {fmt::format(
      "found no-break spaces or combining marks in {}, so words that look the same may be counted "
      "apart. --words unicode counts them together.",
      count_of(marked, "word"))};
}

// Read as any input is, so it too may be compressed, or UTF-16.
std::string read_stop_words(const std::string& path, Command& command) {
  std::string text;
  const std::shared_ptr<const InputFormat> format = text_format();
  const Listing listing = list_option_file(path, "--stop-words", command.spec.encoding);
  for (const InputFile& file : listing.files) {
    command.job_files.push_back(file.archive ? file.archive->path : file.path);
    ReadContext context;
    const Chunk whole{&file, 0, file.size};
    const auto reader = format->open(whole, context);
    for (Record line; reader->next(line);) text.append(line.text) += '\n';
  }
  return text;
}

}  // namespace

void wordcount(const Arguments& arguments, Command& command) {
  CommandLine line({"splitmr wordcount [options] INPUT... [OUTPUT]",
                    "Writes `word TAB count` for each word, in byte order. An INPUT is a file, a "
                    "folder, a glob, or - for standard input. OUTPUT is a new folder, or - to "
                    "print the result. With one INPUT, the default is to print.",
                    "splitmr wordcount book.txt\n"
                    "splitmr wordcount --words unicode --top 20 'books/*.txt'\n"
                    "splitmr wordcount --field text docs.jsonl -o words.tsv\n"
                    "splitmr wordcount --max-split 10m -r logs/ counts/"});
  JobSpec& spec = command.spec;
  PhraseCount job;
  std::vector<std::string> stop_files;
  line.add(
      "Words",
      {{"words", "RULE",
        "hadoop (default) splits at whitespace; unicode ignores punctuation and case; gpt2 and "
        "cl100k give pre-tokens",
        [&](Text name) {
          job.rule = parse_choice<Rule>(name, "--words", {"hadoop", "unicode", "gpt2", "cl100k"});
        }},
       {"word-pattern", "REGEX", "count the matches of REGEX as the words",
        [&](Text regex) { job.pattern.emplace(regex); }},
       {"stop-words", "FILE", "leave out the words that this file lists",
        [&](Text path) { stop_files.push_back(path); }},
       {"ngram", "N", "count sequences of N words within a record",
        [&](Text n) { job.length = parse_number(n, "--ngram", 1, 100); }},
       {"documents", "", "count a word once for each record that contains it",
        turn_on(job.counts_documents)}});
  Results results;
  results.add_options(line, spec);
  add_field_option(line, spec);
  add_built_in_options(line, command);
  take_paths(line, line.parse(arguments, 0), command);
  results.apply(spec);
  if (job.pattern) {
    refuse_options(command, {"words"}, "--word-pattern");
    spec.own_memory = job.pattern->memory();
  }
  refuse_json(spec);

  command.hints = hint_on_words;
  const bool may_hold_whitespace = job.pattern || job.rule >= Rule::gpt2;
  if (!choose_table(command, {"word", "count"}) && may_hold_whitespace)
    spec.output_format = escaped_output();
  if (job.rule == Rule::hadoop && !job.pattern && job.length == 1 && !job.counts_documents &&
      stop_files.empty()) {
    command.program = make_program(WordCount{results.min_count});
    return;
  }
  const auto stop_words = std::make_shared<WordSet>();
  for (const std::string& path : stop_files) {
    const auto read = [&] { return read_stop_words(path, command); };
    const std::string text = command.resolved.text(path, read);
    for (const std::string_view words : LineRange(text))
      job.cut(words, [&](std::string_view word) { stop_words->insert(word); });
  }
  if (!stop_files.empty()) job.stop_words = stop_words;
  job.min_count = results.min_count;
  job.phrases = Phrases(job.length);
  command.program = make_program(job);
}

}  // namespace splitmr::cli
