// Noticing input that is probably not the text that it is being read as. Nothing is decided by
// this: the bytes still pass through unchanged, and the user is told.
#pragma once

#include <string_view>

namespace splitmr {

// What the first bytes of an undecoded input look like, and what to do; nothing if they may be
// text.
std::string_view disguise_of(std::string_view head);

}  // namespace splitmr
