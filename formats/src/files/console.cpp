#include <splitmr/detail/console.h>

#include <cstdio>

namespace splitmr {

void print(std::string_view text) { File::standard_output().write(text); }

void print_message(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_notice(std::string_view notice) {
  print_message("splitmr: " + std::string(notice) + "\n");
}

}  // namespace splitmr
