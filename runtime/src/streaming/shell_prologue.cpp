#include "streaming/shell_prologue.h"

#include <fmt/core.h>

#include <algorithm>

namespace splitmr::streaming {
namespace {

// Reports go to a copy of stderr that the command will not redirect. splitmr_look reports a failure
// that the last stage's success hides; its last argument is there only to leave $_ as it was.
constexpr std::string_view reporting =
    R"(exec 19>&2; splitmr_tell() {{ local IFS=' '; echo "{}$*" >&19; }}; )"
    R"(splitmr_look() {{ local IFS=' '; )"
    R"([[ ${{*:1:$#-1}} != *[1-9]*' 0' ]] || splitmr_tell "${{@:1:$#-1}}"; }}; )"
    R"(splitmr_end() {{ if [[ $1 != 0 ]]; then splitmr_tell "${{@:2}}"; )"
    R"(elif [[ $BASH_COMMAND != exit* ]]; then {} "${{@:2}}" -; fi; }}; )"
    R"(trap 'splitmr_end "$?" "${{PIPESTATUS[@]}}"' EXIT; )";

// Looks before each command, and as each subshell ends.
constexpr std::string_view watching =
    R"(splitmr_depth=0; splitmr_step() { splitmr_look "$@"; )"
    R"([[ $splitmr_depth = "$BASH_SUBSHELL" ]] || { splitmr_depth=$BASH_SUBSHELL; )"
    R"(trap 'splitmr_look "${PIPESTATUS[@]}" -' EXIT; }; }; )"
    R"(set -T; trap 'splitmr_step "${PIPESTATUS[@]}" "$_"' DEBUG; )";

}  // namespace

std::string shell_prologue(std::string_view command, const ShellSyntax& syntax) {
  const auto has_any = [&](std::initializer_list<std::string_view> texts) {
    return std::ranges::any_of(
        texts, [&](std::string_view text) { return command.find(text) != std::string_view::npos; });
  };
  std::string prologue = fmt::format(fmt::runtime(reporting), stages_marker,
                                     syntax.ends_with_or_true ? ":" : "splitmr_look");
  if (syntax.ends_with_or_true) return prologue;
  const bool stops_at_errors = has_any({"set -e", "set -ue", "set -xe", "errexit"});
  const bool may_replace_our_trap = has_any({" EXIT"});
  if (syntax.chains_a_pipeline || may_replace_our_trap ||
      (stops_at_errors && !has_any({"||", "then"}))) {
    return prologue.append(watching);
  }
  // pipefail reaches into subshells and functions, but under it the broken pipe in `if a | head`
  // would choose the other branch. So it is only for commands that surely test no status.
  if (has_any({"&&", "||", "then", "done", "! ", "$?", "set -"})) return prologue;
  return prologue + "set -o pipefail; ";
}

}  // namespace splitmr::streaming
