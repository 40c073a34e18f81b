// splitmr sort
#include "examples/sort.h"

#include <fmt/format.h>
#include <splitmr/detail/format_names.h>
#include <splitmr/printable.h>

#include <mutex>

#include "cli/commands.h"
#include "examples/sort_by_keys.h"

namespace splitmr::cli {
namespace {

using Text = const std::string&;

// Rows as they were read, under the header that all the files share.
class UnderOneHeader final : public OutputFormat {
 public:
  void note(const Table& table, const InputFile& file) {
    const std::lock_guard lock(mutex_);
    if (!first_) first_ = {file.path, table.layout(), table.header};
    const std::string& path = first_->path;
    if (table.layout() != first_->layout) {
      throw Error(
          fmt::format("{} and {} have different headers or separators, so their rows cannot share "
                      "one. Sort them apart.",
                      printable(std::min(path, file.path)), printable(std::max(path, file.path))));
    }
    if (file.path < path)
      first_ = {file.path, table.layout(), table.header};  // They may be quoted differently.
  }

  std::string header() const override {
    return first_ && !first_->header.empty() ? first_->header + "\n" : "";
  }
  void append_row(std::string& text, std::span<const Field> fields) const override {
    text += fields[0].text;
  }
  std::optional<std::string_view> plain_separator() const override { return ""; }

 private:
  struct First {
    std::string path;
    std::string layout;
    std::string header;
  };

  std::mutex mutex_;
  std::optional<First> first_;  // by path
};

// FIELD[:LETTERS]. What follows the last colon is part of the name unless it is all such letters.
void add_named_key(std::string text, SortKeys& sort) {
  SortKey key;
  const std::size_t colon = text.rfind(':');
  if (colon != text.npos && text.find_first_not_of(Ordering::letters, colon + 1) == text.npos) {
    for (const char letter : text.substr(colon + 1)) key.ordering.add(letter);
    text.erase(colon);
  }
  sort.keys.push_back(key);
  sort.names.push_back(std::move(text));
}

// Sort copies its records, so -o must not name another format than theirs. `found` is the format
// that reading `input` has shown; if that is empty, the name of `input` is all there is to go by.
void refuse_conversion(std::string_view output, std::string_view input, std::string_view found) {
  const std::string_view wanted = text_format_named(output);
  const std::string_view named = text_format_named(input);
  const std::string_view format = found.empty() ? named : found;
  if (wanted.empty() || wanted == named || wanted == format) return;
  if (format.empty() && is_format_of_lines(wanted)) return;
  throw UsageError(
      fmt::format("-o {}: sort writes the records of {} as they are, and does not make a {} file "
                  "of them. End the name with {}.",
                  printable(output), input_name(input), wanted, format.empty() ? ".txt" : format));
}

void read_by_names(Command& command, SortKeys& sort) {
  if (sort.names.size() < sort.keys.size())
    throw UsageError("give keys with -k or with --by, not both.");
  if (command.stream != Stream::none)
    throw UsageError("sort --by does not go with --stream. Use -k.");
  if (sort.style.point != '.' &&
      std::ranges::any_of(sort.keys, [](const SortKey& key) { return key.ordering.is_size; }))
    throw UsageError("h reads a size such as 1.5G, with a point. Leave out --decimal-comma.");
  JobSpec& spec = command.spec;
  spec.table.fields = sort.names;
  sort.fields.emplace(spec.table);
  spec.format_by_suffix = spec.table.needs_header_choice = true;
}

void keep_header(JobSpec& spec) {
  const auto output = std::make_shared<UnderOneHeader>();
  spec.output_format = output;
  spec.table.on_table = [output, name = spec.output_is_file ? spec.output : ""](
                            const Table& table, const InputFile& file) {
    refuse_conversion(name, file.path, table.suffix());
    output->note(table, file);
  };
}

}  // namespace

void sort(const Arguments& arguments, Command& command) {
  CommandLine line(
      {"splitmr sort [options] INPUT... [OUTPUT]",
       "Sorts lines as `LC_ALL=C sort` does, or a table's rows by its columns. With one INPUT, or "
       "OUTPUT -, it prints the result. Otherwise OUTPUT is a new folder.",
       "splitmr sort names.txt\n"
       "splitmr sort -t';' -k2,2nr -k1,1 readings.txt -o sorted.txt\n"
       "splitmr sort --by amount:nr,city orders.csv -o sorted.csv\n"
       "splitmr sort --memory 256m --reduces 8 --compress zstd huge.txt sorted/"});
  SortKeys sort;
  Ordering global;
  bool is_stable = false;
  const auto letter = [&](Text name, Text help) {
    return Option{name, "", help, [&global, name](Text /*none*/) { global.add(name.back()); }};
  };
  line.add("Order",
           {{"key,k", "KEY",
             "a key as in GNU sort, such as 2,2nr: FIELD[.CHAR][LETTERS][,FIELD[.CHAR][LETTERS]]",
             [&](Text key) { sort.keys.emplace_back(key); }},
            {"by", "FIELD[:LETTERS],...", "sort a table by these columns, such as amount:nr",
             [&](Text list) {
               for (std::string& key : split_list(list)) add_named_key(std::move(key), sort);
             }},
            letter("ignore-leading-blanks,b", "skip the whitespace before a key"),
            letter("ignore-case,f", "ignore the case of ASCII letters"),
            letter("numeric-sort,n", "compare the number at the start of each key"),
            letter("general-numeric-sort,g", "like -n, but also read exponents, inf and nan"),
            letter("human-numeric-sort,h", "compare sizes such as 2K and 1.5G"),
            letter("version-sort,V", "compare version numbers: a2 comes before a10"),
            letter("reverse,r", "reverse the order"),
            {"stable,s", "", "keep records with equal keys in input order", turn_on(is_stable)},
            {"unique,u", "", "keep only the first record with each key", turn_on(sort.is_unique)}});
  add_built_in_options(line, command);
  line.find("--recursive")->name = "recursive";  // Here -r is GNU sort's.
  JobSpec& spec = command.spec;
  spec.refuses_stray_cr = command.keeps_value_order = true;
  take_paths(line, line.parse(arguments, 0), command);
  sort.style = spec.select.numbers;
  if (spec.settings.number(keys::reduces) == 0)
    throw UsageError("with 0 reduces nothing is sorted. Give --reduces 1 or more.");

  global.skips_last_blanks = global.skips_blanks;
  for (SortKey& key : sort.keys) {
    if (key.ordering == Ordering()) key.ordering = global;
  }
  const bool is_table = !sort.names.empty();
  for (const std::string& input : spec.inputs) {
    // A table's format is checked once it has been read.
    if (spec.output_is_file && (!is_table || !is_format_of_lines(text_format_named(spec.output))))
      refuse_conversion(spec.output, input, "");
  }
  if (is_table || spec.select.is_set()) keep_header(spec);
  if (is_table) {
    read_by_names(command, sort);
  } else if (const bool has_table_options = !sort.style.missing.empty() ||
                                            sort.style.point != '.' || sort.style.format ||
                                            spec.table.has_header.value_or(false) ||
                                            spec.settings.text(keys::input_format) == "csv";
             has_table_options && (!spec.select.is_set() || !sort.keys.empty())) {
    throw UsageError(
        "a table is sorted by its columns, and only there are numbers checked. Give --by FIELD, "
        "and no -k.");
  } else if (spec.table.separator.size() > 1) {
    throw UsageError("with -k, -t takes one byte.");
  } else if (!spec.table.separator.empty()) {
    sort.separator = spec.table.separator.front();
  }

  if (sort.keys.empty() && !sort.is_unique &&
      global == Ordering{.is_reversed = global.is_reversed}) {
    command.program = global.is_reversed ? make_program(ReverseSort()) : make_program(Sort());
    return;
  }
  // Stored --stream lines of sort -u have the keys and values of StableSort.
  if (sort.keys.empty() && global == Ordering() && command.stream == Stream::none) {
    command.program = make_program(UniqueSort());
    return;
  }
  if (sort.keys.empty()) sort.keys.emplace_back().ordering = global;
  const bool breaks_ties = !is_table && !is_stable && !sort.is_unique;
  if (breaks_ties && global.is_reversed) sort.keys.emplace_back().ordering.is_reversed = true;
  command.program = breaks_ties && !global.is_reversed ? make_program(SortThenByLine{sort})
                                                       : make_program(StableSort{sort});
}

}  // namespace splitmr::cli
