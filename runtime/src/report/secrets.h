// A report is made to be passed around, and a cluster's XML files hold passwords.
#pragma once

#include <splitmr/settings.h>

namespace splitmr {

// Masks each value whose key looks like a secret's, and each that holds a secret: one of those
// values, a `password=...`, or a URL's `user:password@`.
std::vector<Settings::Entry> without_secrets(std::vector<Settings::Entry> entries);

}  // namespace splitmr
