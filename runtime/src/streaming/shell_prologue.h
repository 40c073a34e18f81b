// What bash runs before a command, so that a failure in any stage of a pipeline is heard of. The
// shell only reports statuses, and takes the branches that it would have taken. Child judges them.
#pragma once

#include "streaming/shell_syntax.h"

namespace splitmr::streaming {

// On stderr, this precedes the status of each stage of a pipeline that may have failed.
inline constexpr std::string_view stages_marker = "\1splitmr-stages:";

std::string shell_prologue(std::string_view command, const ShellSyntax& syntax);

}  // namespace splitmr::streaming
