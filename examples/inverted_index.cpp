// An inverted index: for each word, the files that hold it and how often.
#include <splitmr/splitmr.h>

struct InvertedIndex {
  using Key = std::tuple<std::string_view, std::string_view>;  // word, file
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;
  static constexpr int group_by = 1;

  void map(splitmr::Record line, splitmr::Emitter<InvertedIndex>& out) const {
    for (const auto word : splitmr::words(line.text)) out.emit({word, out.task().path()}, 1);
  }

  void reduce(Key key, splitmr::Values<InvertedIndex>& counts, splitmr::Output& out) const {
    std::string postings;
    for (const std::int64_t count : counts) {
      if (!postings.empty()) postings += ' ';
      postings.append(std::get<1>(counts.key())).append(":").append(std::to_string(count));
    }
    out.write(std::get<0>(key), postings);
  }
};

int main(int argc, char** argv) { return splitmr::main<InvertedIndex>(argc, argv); }
