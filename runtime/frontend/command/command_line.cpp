// The seam between splitmr and Boost.Program_options.
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <map>
#include <sstream>

#include "frontend/command/command.h"
#include "settings/setting_table.h"

namespace splitmr {
namespace {

namespace po = boost::program_options;

// Hadoop's long options have one dash. No guessing: -out must not mean -output.
constexpr int style =
    (po::command_line_style::unix_style | po::command_line_style::allow_long_disguise) &
    ~po::command_line_style::allow_guessing;

po::options_description describe(const std::string& heading, const std::vector<Option>& options,
                                 bool is_for_help, unsigned width = 100) {
  po::options_description description(heading, width, width / 3 * 2);
  for (const Option& option : options) {
    if (is_for_help && option.help.empty()) continue;
    if (option.value_name.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(),
                                po::value<std::string>()->value_name(option.value_name),
                                option.help.c_str());
    }
  }
  return description;
}

// What the parser calls an option: "recursive" for "recursive,r", and "-D" for ",D".
std::string key_of(const std::string& name) {
  return name.starts_with(',') ? "-" + name.substr(1) : name.substr(0, name.find(','));
}

std::string wrapped(const std::string& text, std::size_t width) {
  std::string lines;
  std::size_t line_start = 0;
  std::istringstream words(text);
  for (std::string word; words >> word; lines += word) {
    if (lines.empty()) continue;
    const bool fits = lines.size() - line_start + 1 + word.size() <= width;
    lines += fits ? ' ' : '\n';
    if (!fits) line_start = lines.size();
  }
  return lines;
}

std::string help_text(const Help& help, const po::options_description& options, std::size_t width) {
  std::ostringstream text;
  text << "Usage: " << help.usage << "\n\n" << wrapped(help.about, width) << "\n" << options;
  if (!help.examples.empty()) text << "\nExamples:\n";
  std::istringstream examples(help.examples);
  for (std::string line; std::getline(examples, line);) text << "  " << line << "\n";
  return text.str();
}

// One screen. The common options are those that the examples use.
std::string short_help_text(const Help& help, const po::options_description& all,
                            const std::map<std::string, const Option*>& by_key) {
  constexpr unsigned width = 80;
  std::vector<Option> common;
  auto unlisted = by_key;
  std::istringstream examples(help.examples);
  for (std::string line; std::getline(examples, line);) {
    Arguments words = po::split_unix(line, " ", "'", "");
    // Hadoop's -reducer is not -r -e -d and so on.
    std::erase_if(words, [](const std::string& word) {
      return word == "-reducer" || word == "-mapper" || word == "-input";
    });
    po::command_line_parser parser(words);
    const po::parsed_options used = parser.options(all).style(style).allow_unregistered().run();
    for (const po::option& option : used.options) {
      if (const auto known = unlisted.extract(option.string_key)) common.push_back(*known.mapped());
    }
  }
  po::options_description page(width, width / 3 * 2);
  page.add(describe("Common options (--help lists all)", common, true, width));
  return help_text(help, page, width);
}

}  // namespace

std::string_view version() { return SPLITMR_VERSION; }

std::function<void(const std::string&)> turn_on(bool& flag) {
  return [&flag](const std::string& /*none*/) { flag = true; };
}

void CommandLine::add(std::string heading, std::vector<Option> options) {
  for (auto& [known, group] : groups_) {
    if (known != heading) continue;
    group.insert(group.end(), options.begin(), options.end());
    return;
  }
  groups_.emplace_back(std::move(heading), std::move(options));
}

Option* CommandLine::find(std::string_view word) {
  for (auto& [heading, options] : groups_) {
    for (Option& option : options) {
      const std::string key = key_of(option.name);
      if (key.starts_with('-') ? word == key : word == "-" + key || word == "--" + key)
        return &option;
    }
  }
  return nullptr;
}

Arguments CommandLine::parse(const Arguments& arguments, std::size_t least) const {
  po::options_description all;
  po::options_description listed(100, 66);
  std::map<std::string, const Option*> by_key;
  for (const auto& [heading, options] : groups_) {
    all.add(describe(heading, options, false));
    const po::options_description group = describe(heading, options, true);
    if (!group.options().empty()) listed.add(group);
    for (const Option& option : options) by_key[key_of(option.name)] = &option;
  }
  // A command may have a -h of its own, as sort has. That is still the help if nothing is to run.
  const po::option_description* own_h = all.find_nothrow("-h", false);
  const std::string h_key = own_h != nullptr ? own_h->long_name() : "-h";
  std::vector<Option> helps{{"help", "", "print this page"}, {"version", "", "print the version"}};
  if (own_h == nullptr) helps.insert(helps.begin(), {",h", "", "print the common options"});
  all.add(describe("Help", helps, false));
  listed.add(describe("Help", helps, true));

  std::vector<po::option> parsed;
  try {
    parsed = po::command_line_parser(arguments).options(all).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string typed = error.get_option_name().substr(0, error.get_option_name().find('='));
    Arguments names;
    for (const auto& option : listed.options()) names.push_back("--" + option->long_name());
    throw UsageError(fmt::format(
        "there is no option {}. {}--help lists the options; put -- before an argument that starts "
        "with a dash.",
        printable(typed), did_you_mean(typed, names)));
  } catch (const po::error& error) {
    throw UsageError(printable(error.what()) + ". --help lists the options.");
  }

  const bool has_input = std::ranges::any_of(parsed, [](const po::option& option) {
    return option.string_key.empty() || option.string_key == "stream";
  });
  for (const po::option& option : parsed) {
    const std::string key = option.string_key == h_key && !has_input ? "-h" : option.string_key;
    if (key != "-h" && key != "help" && key != "version") continue;
    print(key == "-h"     ? short_help_text(help_, all, by_key)
          : key == "help" ? help_text(help_, listed, 100)
                          : fmt::format("splitmr {}\n", version()));
    throw HelpShown();
  }
  // --memory goes first, since it limits what -conf may load.
  std::ranges::stable_partition(parsed, [](auto& option) { return option.string_key == "memory"; });
  Arguments rest;
  for (const po::option& option : parsed) {
    if (option.string_key.empty()) {
      rest.push_back(option.value.front());
    } else {
      by_key.at(option.string_key)->apply(option.value.empty() ? "" : option.value.front());
      if (given_ == nullptr) continue;
      given_->push_back({option.string_key, std::nullopt, option.original_tokens});
      if (!option.value.empty()) given_->back().value = option.value.front();
    }
  }
  if (finish_) finish_();
  require(rest, least);
  return rest;
}

void CommandLine::require(const Arguments& rest, std::size_t least) const {
  if (rest.size() < least) {
    throw UsageError(fmt::format("too few arguments. Usage: {}", help_.usage));
  }
}

}  // namespace splitmr
