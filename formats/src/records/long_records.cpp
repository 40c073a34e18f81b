// Records of many lines: a whole file, or from each line that matches a pattern to the next.
#include <splitmr/input_format.h>
#include <splitmr/lines.h>
#include <splitmr/pattern.h>

#include <optional>
#include <utility>

namespace splitmr {
namespace {

class WholeFileReader final : public RecordReader {
 public:
  WholeFileReader(const Chunk& chunk, ReadContext& context) : buffer_(chunk, context) {}

  bool next(Record& record) override {
    if (std::exchange(has_ended_, true)) return false;
    if (!buffer_.file().is_binary) buffer_.skip_byte_order_mark();
    buffer_.fill_to(SIZE_MAX);
    record = {0, buffer_.bytes(), {}};
    buffer_.consume(record.text.size());
    return true;
  }
  std::uint64_t offset() const override { return buffer_.offset(); }

 private:
  ChunkBuffer buffer_;
  bool has_ended_ = false;
};

// A record belongs to the split that owns its first line.
class RecordStartReader final : public RecordReader {
 public:
  RecordStartReader(const Chunk& chunk, ReadContext& context, const Pattern& pattern)
      : buffer_(chunk, context), pattern_(pattern) {
    if (chunk.is_first) {
      buffer_.skip_byte_order_mark();
      is_first_ = true;
      return;
    }
    // The rest of a line that is another split's. This gives up at the chunk's end.
    std::size_t ending = std::string_view::npos;
    while (buffer_.offset() < buffer_.end() && buffer_.fill_to(1) &&
           (ending = find_line_end(buffer_.bytes())) == std::string_view::npos) {
      buffer_.consume(buffer_.bytes().size());
    }
    has_ended_ = ending == std::string_view::npos;
    if (!has_ended_) buffer_.consume(line_at(0).next);
    for (Line line; owns_next() && !starts_record(line = line_at(0));) buffer_.consume(line.next);
  }

  bool next(Record& record) override {
    if (!std::exchange(is_first_, false) && !owns_next()) return false;
    Line last = line_at(0);
    if (last.next == 0) return false;
    for (Line line; !starts_record(line = line_at(last.next));) last = line;
    record = {buffer_.offset(), buffer_.bytes().substr(0, last.end), {}};
    buffer_.consume(last.next);
    return true;
  }
  std::uint64_t offset() const override { return buffer_.offset(); }

 private:
  // Positions in the buffer.
  struct Line {
    std::size_t start = 0;
    std::size_t end = 0;
    std::size_t next = 0;
  };

  bool owns_next() const {
    return !has_ended_ && buffer_.offset() <= buffer_.end() &&
           buffer_.offset() < buffer_.planned_end();
  }

  Line line_at(std::size_t start) {
    std::size_t end = 0;
    for (std::size_t from = start;
         (end = find_line_end(buffer_.bytes(), from)) == std::string_view::npos;) {
      from = buffer_.bytes().size();
      if (!buffer_.fill()) return {start, from, from};
    }
    const bool is_crlf = buffer_.bytes()[end] == '\r' && buffer_.fill_to(end + 2) &&
                         buffer_.bytes()[end + 1] == '\n';
    return {start, end, end + (is_crlf ? 2 : 1)};
  }

  // The end of the file counts too.
  bool starts_record(const Line& line) {
    return line.next == line.start ||
           pattern_.first_match(buffer_.bytes().substr(line.start, line.end - line.start), {},
                                scratch_);
  }

  ChunkBuffer buffer_;
  const Pattern& pattern_;
  std::string scratch_;
  bool is_first_ = false;
  bool has_ended_ = false;
};

class LongRecordFormat final : public InputFormat {
 public:
  explicit LongRecordFormat(std::optional<Pattern> start) : start_(std::move(start)) {}

  std::string_view name() const override { return start_ ? "record-start" : "wholefile"; }
  bool can_split(const InputFile& file) const override {
    return start_ && file.is_seekable() && file.is_plain();
  }
  bool can_batch() const override { return start_.has_value(); }
  bool streams_keys() const override { return false; }
  bool hadoop_can_read(const InputFile& /*file*/) const override { return false; }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    if (!start_) return std::make_unique<WholeFileReader>(chunk, context);
    return std::make_unique<RecordStartReader>(chunk, context, *start_);
  }

 private:
  std::optional<Pattern> start_;
};

}  // namespace

std::shared_ptr<const InputFormat> wholefile_format() {
  return std::make_shared<LongRecordFormat>(std::nullopt);
}

std::shared_ptr<const InputFormat> record_start_format(std::string_view regex) {
  return std::make_shared<LongRecordFormat>(Pattern(regex));
}

}  // namespace splitmr
