// splitmr wordcount
#include <fmt/format.h>
#include <splitmr/printable.h>

#include "cli/commands.h"
#include "examples/phrase_count.h"
#include "examples/unicode_word_count.h"
#include "examples/word_count.h"

namespace splitmr::cli {
namespace {

bool parse_words(const std::string& name) {
  if (name == "hadoop" || name == "unicode") return name == "unicode";
  throw UsageError(fmt::format("--words {} is unknown. Use hadoop or unicode.", printable(name)));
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
  CommandLine line({"splitmr wordcount [options] INPUT... OUTPUT",
                    "Writes `word TAB count` for each word, in byte order. An INPUT is a file, a "
                    "folder, a glob or -. OUTPUT is a new folder, or - to print the result.",
                    "splitmr wordcount book.txt counts/\n"
                    "splitmr wordcount --words unicode --top 20 'books/*.txt' -\n"
                    "splitmr wordcount --max-split 10m --reduces 4 -r logs/ counts/"});
  bool is_unicode = false;
  std::size_t ngram = 1;
  std::vector<std::string> stop_files;
  line.add("Words",
           {{"words", "RULE",
             "hadoop (default): separated by whitespace; unicode: without punctuation or case",
             [&](const std::string& name) { is_unicode = parse_words(name); }},
            {"stop-words", "FILE", "leave out the words of this file",
             [&](const std::string& path) { stop_files.push_back(path); }},
            {"ngram", "N", "count runs of N words within a record",
             [&](const std::string& n) { ngram = parse_number(n, "--ngram", 1, 100); }},
            top_option(command.spec)});
  add_job_options(line, command);
  parse_job(line, arguments, command);
  command.hints = hint_on_words;
  choose_table(command, {"word", "count"});
  if (ngram == 1 && stop_files.empty()) {
    command.program = is_unicode ? make_program(UnicodeWordCount()) : make_program(WordCount());
    return;
  }
  const auto stop_words = std::make_shared<PhraseCount::WordSet>();
  const PhraseCount job{ngram, is_unicode, stop_files.empty() ? nullptr : stop_words};
  for (const std::string& path : stop_files) {
    const auto read = [&] { return read_stop_words(path, command); };
    job.cut(command.resolved.text(path, read),
            [&](std::string_view word) { stop_words->emplace(word); });
  }
  command.program = make_program(job);
}

}  // namespace splitmr::cli
