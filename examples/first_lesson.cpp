// The first lesson: a job, run on two lines with no files and no threads.
#include <splitmr/splitmr.h>

#include <iostream>

struct CountWords {
  using Key = std::string_view;
  using Value = int;

  void map(splitmr::Record line, splitmr::Emitter<CountWords>& out) const {
    for (const auto word : splitmr::words(line.text)) out.emit(word, 1);
  }

  void reduce(Key word, splitmr::Values<CountWords>& ones, splitmr::Output& out) const {
    int total = 0;
    for (const int one : ones) total += one;
    out.write(word, total);
  }
};

int main() {
  for (const std::string& line : splitmr::run_sequential(CountWords(), {"to be or", "not to be"})) {
    std::cout << line << '\n';
  }
}
