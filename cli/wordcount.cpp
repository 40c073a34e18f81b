// splitmr wordcount
#include <fmt/core.h>
#include <splitmr/printable.h>

#include "cli/commands.h"
#include "examples/unicode_word_count.h"
#include "examples/word_count.h"

namespace splitmr::cli {
namespace {

bool parse_words(const std::string& name) {
  if (name == "hadoop" || name == "unicode") return name == "unicode";
  throw UsageError(fmt::format("--words {} is unknown. Use hadoop or unicode.", printable(name)));
}

std::vector<std::string> remark_on_words(const JobResult& result) {
  const std::int64_t marked = result.counters.get("WORDS.WITH_UNICODE_MARKS");
  if (marked == 0) return {};
  return {fmt::format(
      "found no-break spaces or combining marks in {}, so words that look the same may be counted "
      "apart. --words unicode counts them together.",
      count_of(marked, "word"))};
}

}  // namespace

Option top_option(JobSpec& spec) {
  return {"top", "N", "only the N most frequent, most frequent first, in one part",
          [&](const std::string& n) { spec.top = parse_number(n, "--top", 1, INT64_MAX); }};
}

void wordcount(const Arguments& arguments, Command& command) {
  CommandLine line({"splitmr wordcount [options] INPUT... OUTPUT",
                    "Writes `word TAB count` for each word, in byte order. An INPUT is a file, a "
                    "folder, a glob or -.\nOUTPUT is a new folder, or - to print the result.",
                    "splitmr wordcount book.txt counts/\n"
                    "splitmr wordcount --words unicode --top 20 'books/*.txt' -\n"
                    "splitmr wordcount --max-split 10m --reduces 4 -r logs/ counts/"});
  bool is_unicode = false;
  line.add("Words",
           {{"words", "RULE",
             "hadoop (default): parted by ASCII blanks; unicode: without punctuation or case",
             [&](const std::string& name) { is_unicode = parse_words(name); }},
            top_option(command.spec)});
  add_job_options(line, command);
  parse_job(line, arguments, command);
  command.program = is_unicode ? make_program(UnicodeWordCount()) : make_program(WordCount());
  command.remark = remark_on_words;
}

}  // namespace splitmr::cli
