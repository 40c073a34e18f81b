// splitmr count
#include "examples/count.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include "cli/commands.h"

namespace splitmr::cli {
namespace {

using Text = const std::string&;

// "2024" for "=2024", and "field_2" for "2".
std::string column_name(std::string_view field) {
  field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
  field = field.substr(0, field.find_last_not_of(' ') + 1);
  if (to_number<std::uint64_t>(field)) return fmt::format("field_{}", field);
  return std::string(field.substr(field.starts_with('=') ? 1 : 0));
}

struct Request {
  std::vector<std::string> by;
  std::vector<std::string> totalled;
  std::vector<std::string> distinct;
  std::vector<Counting::Total> totals;
  std::vector<std::string> total_columns;

  Option total(Text name, Text help, std::string (DecimalTotals::*text)() const) {
    return {name, "FIELD", help, [=, this](Text field) {
              std::vector<std::string>& fields = text != nullptr ? totalled : distinct;
              const std::size_t index = std::ranges::find(fields, field) - fields.begin();
              if (index == fields.size()) fields.push_back(field);
              totals.push_back({index, text});
              total_columns.push_back(name + "_" + column_name(field));
            }};
  }

  std::vector<std::string> columns() const {
    std::vector<std::string> all;
    std::ranges::transform(by, std::back_inserter(all), column_name);
    if (by.empty() && totals.empty()) all.emplace_back("record");
    all.emplace_back("count");
    all.insert(all.end(), total_columns.begin(), total_columns.end());
    return all;
  }
};

}  // namespace

void count(const Arguments& arguments, Command& command) {
  CommandLine line(
      {"splitmr count [options] INPUT... [OUTPUT]",
       "Groups the records of text, CSV, JSON Lines or Parquet, and writes each group's key, count "
       "and totals. A FIELD is a column name, a number from 1, a JSON path or a group of "
       "--pattern. With one INPUT, or OUTPUT -, it prints the result.",
       "splitmr count --by city --sum amount orders.csv\n"
       "splitmr count --by user.city --mean amount events.jsonl -o means.tsv\n"
       "splitmr count --by 7 --top 10 --where 9=404 access.log\n"
       "splitmr count --pattern 'status=(\\d+)' --by 1 app.log"});
  JobSpec& spec = command.spec;
  Request request;
  line.add(
      "Counting",
      {{"by", "FIELD,...",
        "group by these fields (default: the whole record, or one group if there are totals)",
        [&](Text list) { std::ranges::move(split_list(list), std::back_inserter(request.by)); }},
       request.total("sum", "add up this field, exactly", &DecimalTotals::sum),
       request.total("min", "the minimum of this field", &DecimalTotals::least),
       request.total("max", "the maximum of this field", &DecimalTotals::greatest),
       request.total("mean", "the mean of this field", &DecimalTotals::mean),
       request.total("distinct", "count the distinct values of this field, exactly", nullptr),
       {"pattern", "REGEX", "use the groups of REGEX as fields, and skip records that do not match",
        [&](Text regex) { spec.select.pattern.emplace(regex); }}});
  Results results;
  results.add_options(line, spec);
  add_built_in_options(line, command);
  take_paths(line, line.parse(arguments, 0), command);
  if (spec.settings.number(keys::reduces) == 0)
    throw UsageError("with 0 reduces nothing is counted. Give --reduces 1 or more.");

  TableOptions wanted = spec.table;
  wanted.fields = request.by;
  wanted.fields.insert(wanted.fields.end(), request.totalled.begin(), request.totalled.end());
  wanted.fields.insert(wanted.fields.end(), request.distinct.begin(), request.distinct.end());
  wanted.reads_only_fields = !wanted.fields.empty();
  const std::optional<Pattern>& pattern = spec.select.pattern;
  if (!pattern) spec.table = wanted;
  spec.format_by_suffix = spec.table.needs_header_choice = true;
  spec.own_memory = pattern ? pattern->memory() : 0;
  if (!choose_table(command, request.columns())) spec.output_format = escaped_output();

  const Counting counting{.fields = Fields(wanted, pattern),
                          .key_fields = request.by.size(),
                          .totalled = request.totalled,
                          .distinct = request.distinct.size(),
                          .totals = request.totals,
                          .style = spec.select.numbers,
                          .min_count = results.min_count,
                          .order = results.apply(spec, request.total_columns)};
  const auto is_sum_or_mean = [](const Counting::Total& total) {
    return total.text == &DecimalTotals::sum || total.text == &DecimalTotals::mean;
  };
  // Stored --stream lines always have the general form.
  const bool is_general =
      command.is_one_task() || !std::ranges::all_of(request.totals, is_sum_or_mean);
  command.program = request.totals.empty() ? make_program(CountRows{counting})
                    : is_general           ? make_program(CountTotals<true>{counting})
                                           : make_program(CountTotals<false>{counting});
}

}  // namespace splitmr::cli
