// What several of the built-in jobs share.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/format_names.h>
#include <splitmr/printable.h>
#include <strings.h>

#include "cli/commands.h"

namespace splitmr::cli {

using Text = const std::string&;

std::string take_job(CommandLine& line, Arguments& arguments) {
  bool may_be_value = false;  // of an option that only the job knows
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--help" && *word != "-h";
       ++word) {
    const Option* option = line.find(*word);
    if (option == nullptr && !word->starts_with('-') &&
        (!may_be_value || find_job_named(*word) != nullptr)) {
      std::string job = *word;
      arguments.erase(word);
      return job;
    }
    may_be_value =
        option == nullptr && word->starts_with('-') && word->find('=') == std::string::npos;
    if (option != nullptr && !option->value_name.empty() && word + 1 != arguments.end()) ++word;
  }
  return line.parse(arguments, 1).front();
}

void Results::add_options(CommandLine& line, JobSpec& spec) {
  line.add("Results",
           {{"top", "N", "keep the N most frequent, or the first N of --order",
             [&](Text n) { spec.top = parse_number(n, "--top", 1, INT64_MAX); }},
            {"min-count", "N", "leave out keys that occur fewer than N times",
             [this](Text n) { min_count = parse_number(n, "--min-count", 0, INT64_MAX); }},
            {"order", "COLUMN", "sort by count, or by a total such as sum_amount, largest first",
             [this](Text column) { order = column.empty() ? "''" : column; }}});
}

std::optional<std::size_t> Results::apply(JobSpec& spec,
                                          const std::vector<std::string>& totals) const {
  if (min_count > 1 && spec.settings.number(keys::reduces) == 0)
    throw UsageError("--min-count needs a reduce, and there are 0. Give --reduces 1.");
  if (order.empty()) return std::nullopt;
  spec.top = spec.top.value_or(unlimited);
  std::vector<std::string> columns{"count"};
  columns.insert(columns.end(), totals.begin(), totals.end());
  auto found = std::ranges::find(columns, order);
  const auto differs_in_case = [&](Text name) {
    return strcasecmp(name.c_str(), order.c_str()) == 0;
  };
  if (found == columns.end()) found = std::ranges::find_if(columns, differs_in_case);
  if (found == columns.begin()) return std::nullopt;
  if (found != columns.end()) return found - columns.begin() - 1;
  throw UsageError(fmt::format("--order {} is no column of this job. Use {}.", printable(order),
                               printable(fmt::to_string(fmt::join(columns, ", ")))));
}

void add_built_in_options(CommandLine& line, Command& command) {
  Select& select = command.spec.select;
  line.add(
      "Choosing text and rows",
      {{"where", "'FIELD OP VALUE'", "filter records; OP is = != < <= > >=, or ~ !~ for a regex",
        [&](Text condition) { select.where.push_back(condition); }}});
  line.add(
      "Numbers in fields",
      {{"missing", "TEXT", "the text that marks a missing number, such as n/a",
        [&](Text text) { select.numbers.missing.push_back(text); }},
       {"decimal-comma", "", "numbers have a decimal comma, as in 1,5",
        [&](Text /*none*/) {
          if (select.numbers.format && select.numbers.point != ',')
            throw UsageError("--number-format shows the decimal point. Leave out --decimal-comma.");
          select.numbers.point = ',';
        }},
       {"number-format", "SAMPLE", "how the input would write 1234.5, such as '$1,234.50'",
        [&](Text sample) { select.numbers.set_format(sample); }}});
  add_job_options(line, command);
  command.prints_lone_input = true;
}

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items(1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ',') {
      items.emplace_back();
    } else {
      items.back() += list[list.substr(i, 2) == "\\," ? ++i : i];
    }
  }
  return items;
}

bool choose_table(Command& command, std::vector<std::string> columns) {
  JobSpec& spec = command.spec;
  if (!spec.output_is_file) return false;
  const auto table = table_output(spec.output, std::move(columns));
  if (const std::string_view named = text_format_named(spec.output); !table && !named.empty()) {
    throw UsageError(
        fmt::format("-o {}: this job does not write {} files. End the name with .tsv, .csv or "
                    ".jsonl for a table, or with .txt for plain lines.",
                    printable(spec.output), named));
  }
  if (!table) return false;
  spec.output_format = table;
  command.data_notices = [table]() -> std::vector<std::string> {
    if (!table->has_guarded()) return {};
    return {
        "text that a spreadsheet would take for a formula has gained a leading '. A .tsv file "
        "keeps every byte."};
  };
  return true;
}

}  // namespace splitmr::cli
