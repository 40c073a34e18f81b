// The job parses the command line itself, so that its own options work. The sweep
// steps in for the options that take lists.
#include "cli/sweep/request.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "frontend/check/reruns.h"

namespace splitmr::cli {
namespace {

constexpr std::size_t most_runs = 1000;

Help help() {
  return {
      "splitmr sweep [options] JOB ARGS...",
      "Runs one job at several split settings, and compares their costs and outputs. ARGS are the "
      "job's own, without OUTPUT. --maps, --min-split, --max-split and --block-size take comma "
      "lists, and every combination runs. The status is 1 if the outputs disagree.",
      "splitmr sweep --maps 1,4,16,64 wordcount big.txt\n"
      "splitmr sweep --min-split 1,64m --max-split 1m,32m --report sweep.html sort big.txt\n"
      "splitmr sweep --maps 1,2 streaming -input big.txt -mapper ./map.py -reducer ./reduce.py"};
}

Arguments values_in(const std::string& name, const std::string& list) {
  Arguments values = split_list(list);
  for (const std::string& value : values) {
    if (!value.empty() && !value.starts_with("00")) continue;
    throw UsageError(fmt::format(
        "--{} {} is not a list. Put one comma between values, and none inside a number.", name,
        printable(list)));
  }
  return values;
}

}  // namespace

std::string options_of(const Combination& combination) {
  std::string text;
  for (const auto& [name, value] : combination) {
    text += fmt::format("{}--{} {}", text.empty() ? "" : " ", name, shell_word(value));
  }
  return text;
}

SweepRequest::SweepRequest(Arguments arguments) {
  CommandLine line(help());
  Command unused;
  add_job_options(line, unused);
  adapt(line);
  command_.name = take_job(line, arguments);
  const Subcommand* job = find_job_named(command_.name);
  if (job == nullptr) {
    throw UsageError(
        fmt::format("{} is not a job. Sweep wordcount, count, grep, sort, streaming or python.",
                    printable(command_.name)));
  }
  prepare_for_reruns(command_, "a sweep", {}, [this](CommandLine& its_line) { adapt(its_line); });
  job->prepare_job(arguments, command_);
  if (helps_ && command_.spec.classic)
    throw UsageError("--helping contradicts --classic. Give only one.");
  steps_ = steps_of(command_);
  for (Step& step : steps_.all) step.is_classic |= !helps_;
  if (lists_.empty()) {
    throw UsageError(
        "there is nothing to sweep. Give a list, such as --maps 1,4,16, or one for --min-split, "
        "--max-split or --block-size.");
  }
}

void SweepRequest::adapt(CommandLine& line) {
  line.add("Running", {{"helping", "", "let threads share tasks; a sweep is otherwise --classic",
                        turn_on(helps_)}});
  for (const std::string name : {"maps", "min-split", "max-split", "block-size"}) {
    Option& option = *line.find("--" + name);
    option.value_name += ",...";
    option.apply = [this, name](const std::string& list) {
      std::erase_if(lists_, [&](const auto& known) { return known.first == name; });
      lists_.emplace_back(name, values_in(name, list));
    };
  }
}

Steps SweepRequest::steps_at(const Combination& combination) const {
  Steps steps = steps_;
  Step& step = steps.all.front();
  for (const auto& [name, value] : combination) {
    if (name == "maps") {
      step.maps = parse_number(value, "--maps", 1, SplitOptions::no_max);
    } else {
      step.set_size(name == "min-split"   ? keys::min_split
                    : name == "max-split" ? keys::max_split
                                          : keys::block_size,
                    parse_size(value, "--" + name));
    }
  }
  return steps;
}

Command SweepRequest::command_at(const Combination& combination) const {
  Command alone = command_;
  std::erase_if(alone.given, [&](const GivenOption& option) {
    return option.name == "helping" ||
           std::ranges::count(combination, option.name, &Combination::value_type::first) > 0;
  });
  for (const auto& [name, value] : combination)
    alone.given.push_back({name, value, {fmt::format("--{}={}", name, value)}});
  return alone;
}

std::vector<Combination> SweepRequest::combinations() const {
  std::vector<Combination> all(1);
  for (const auto& [name, values] : lists_) {
    if (all.size() * values.size() > most_runs) {
      throw UsageError(fmt::format("a sweep may have {}, and these lists make more. Shorten them.",
                                   count_of(most_runs, "run")));
    }
    for (const Combination& start : std::exchange(all, {})) {
      for (const std::string& value : values) all.emplace_back(start).emplace_back(name, value);
    }
  }
  return all;
}

}  // namespace splitmr::cli
