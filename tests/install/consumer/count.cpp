// The shortest word count, built against splitmr::splitmr.
#include <splitmr/splitmr.h>

struct Count {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  void map(splitmr::Record line, splitmr::Emitter<Count>& out) const {
    for (const std::string_view word : splitmr::words(line.text)) out.emit(word, 1);
  }
};

int main(int argc, char** argv) { return splitmr::main<Count>(argc, argv); }
