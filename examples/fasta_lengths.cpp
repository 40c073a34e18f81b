// An input format of your own. A FASTA record is a `>NAME` line and the lines of sequence after it.
// The job writes each sequence's name and length.
#include <splitmr/line_reader.h>
#include <splitmr/splitmr.h>

// A reader must give the records that its chunk owns, and no others. The line reader already knows
// how to do that for any delimiter, so this one builds on it. ChunkBuffer gives raw bytes instead.
class FastaReader : public splitmr::RecordReader {
 public:
  FastaReader(const splitmr::Chunk& chunk, splitmr::ReadContext& context)
      : entries_(chunk, context, before_header_) {}

  bool next(splitmr::Record& record) override {
    do {
      if (!entries_.next(record)) return false;
    } while (record.text.find_first_not_of("\r\n") == std::string_view::npos);
    std::string_view lines = record.text;
    if (record.offset == 0 && lines.starts_with('>')) lines.remove_prefix(1);
    const std::size_t name_length = joined_.assign(splitmr::take_line(lines)).size();
    joined_ += '\t';
    while (!lines.empty()) joined_ += splitmr::take_line(lines);
    record.key = std::string_view(joined_).substr(0, name_length);
    record.text = std::string_view(joined_).substr(name_length + 1);
    return true;
  }

 private:
  splitmr::LineOptions before_header_{.delimiter = "\n>"};
  splitmr::LineReader entries_;
  std::string joined_;
};

class FastaFormat : public splitmr::InputFormat {
 public:
  std::string_view name() const override { return "fasta"; }
  bool has_keys() const override { return true; }

  std::unique_ptr<splitmr::RecordReader> open(const splitmr::Chunk& chunk,
                                              splitmr::ReadContext& context) const override {
    return std::make_unique<FastaReader>(chunk, context);
  }
};

struct Lengths {
  using Key = std::string_view;
  using Value = std::size_t;

  void map(splitmr::Record sequence, splitmr::Emitter<Lengths>& out) const {
    out.emit(sequence.key, sequence.text.size());
  }
};

int main(int argc, char** argv) {
  splitmr::JobSpec defaults;
  defaults.format = std::make_shared<FastaFormat>();
  return splitmr::main(argc, argv, Lengths(), defaults);
}
