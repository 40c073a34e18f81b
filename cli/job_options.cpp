// What several of the built-in jobs share.
#include <fmt/format.h>
#include <splitmr/detail/format_names.h>
#include <splitmr/printable.h>

#include <mutex>

#include "cli/commands.h"

namespace splitmr::cli {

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

Option top_option(JobSpec& spec) {
  return {"top", "N", "only the N most frequent, most frequent first, in one part",
          [&](const std::string& n) { spec.top = parse_number(n, "--top", 1, INT64_MAX); }};
}

std::vector<Option> number_options(NumberStyle& style) {
  return {{"missing", "TEXT", "a cell that stands for no number, such as n/a",
           [&](const std::string& text) { style.missing.push_back(text); }},
          {"decimal-comma", "", "numbers are written 1,5",
           [&](const std::string& /*none*/) { style.point = ','; }}};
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

void read_by_fields(JobSpec& spec) {
  struct Known {
    std::mutex mutex;
    std::string fields;  // of the first table that was read
  };
  const auto known = std::make_shared<Known>();
  spec.format_by_suffix = spec.table.needs_header_choice = true;
  spec.table.on_table = [known, others = spec.table.on_table](const Table& table,
                                                              const InputFile& file) {
    if (others) others(table, file);
    const std::lock_guard lock(known->mutex);
    if (known->fields.empty()) known->fields = table.describe_fields();
  };
  spec.check_maps = [known](const Counters& counters) {
    const std::string lacking = fmt::format("{}.", lacking_group);
    for (const auto& [name, count] : counters.all()) {
      if (!name.starts_with(lacking) || count < counters[Counter::map_input_records]) continue;
      throw UsageError(fmt::format(
          "no record has the field {}. {}", printable(name.substr(lacking.size())),
          !known->fields.empty()
              ? known->fields
              : "In plain text, whitespace separates the fields, unless -t names a separator. "
                "For a table, add --input-format csv or jsonl."));
    }
  };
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
