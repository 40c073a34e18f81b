// Uses splitmr::formats without the runtime.
#include <splitmr/printable.h>
#include <splitmr/words.h>

#include <cstdio>

int main() {
  for (const std::string_view word : splitmr::words("to be")) {
    std::puts(splitmr::printable(word).c_str());
  }
}
