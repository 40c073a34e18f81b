// Reads just enough of a shell command to tell which programs it runs, and whether it needs a
// shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace splitmr::streaming {

struct ShellSyntax {
  struct ProgramName {
    std::string name;
    // It is in the first pipeline, so nothing can change what the name means before it runs.
    bool is_certain = false;
  };

  std::vector<ProgramName> programs;
  // The command's words without their quotes, if it is nothing but words. Otherwise none.
  std::vector<std::string> plain_words;
  bool has_open_quote = false;
  // As `a | b && c` does. A condition, as in `if a | b && c`, and `a | b || true` do not count.
  bool chains_a_pipeline = false;
  bool ends_with_or_true = false;
};

ShellSyntax read_shell_syntax(std::string_view command);

// Whether the shell itself gives `name` a meaning, as it does `cd` and `for`.
bool is_shell_builtin(std::string_view name);

}  // namespace splitmr::streaming
