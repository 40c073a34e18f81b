// Hadoop's FixedLengthInputFormat: a record belongs to the split that holds its first byte.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/input_format.h>
#include <splitmr/printable.h>

namespace splitmr {
namespace {

class FixedReader : public RecordReader {
 public:
  FixedReader(const Chunk& chunk, ReadContext& context, std::uint64_t length)
      : length_(length), buffer_(from_first_record(chunk, length), context, {.is_text = false}) {}

  bool next(Record& record) override {
    if (buffer_.offset() >= buffer_.end()) return false;
    if (!buffer_.fill_to(length_)) {
      if (buffer_.bytes().empty()) return false;
      throw Error::shareable(
          fmt::format("{} ends in a partial record: {} at offset {}, where records have {}. Check "
                      "fixedlengthinputformat.record.length, which must count any line ending.",
                      printable(buffer_.file().path), count_of(buffer_.bytes().size(), "byte"),
                      buffer_.offset(), with_commas(length_)));
    }
    record = {buffer_.offset(), buffer_.bytes().substr(0, length_), {}};
    buffer_.consume(length_);
    return true;
  }

  std::uint64_t offset() const override { return buffer_.offset(); }

 private:
  static Chunk from_first_record(const Chunk& chunk, std::uint64_t length) {
    const std::uint64_t skipped = std::min((length - chunk.start % length) % length, chunk.length);
    return {chunk.file, chunk.start + skipped, chunk.length - skipped};
  }

  std::uint64_t length_;
  ChunkBuffer buffer_;
};

class FixedFormat : public InputFormat {
 public:
  explicit FixedFormat(std::uint64_t length) : length_(length) {}

  std::string_view name() const override { return "fixed"; }
  bool is_text() const override { return false; }
  bool can_batch() const override { return true; }

  bool can_split(const InputFile& file) const override { return file.is_plain(); }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    return std::make_unique<FixedReader>(chunk, context, length_);
  }

 private:
  std::uint64_t length_;
};

}  // namespace

std::shared_ptr<const InputFormat> fixed_format(std::uint64_t record_length) {
  if (record_length == 0) {
    throw UsageError(
        "the fixed format needs a record length. Add -D "
        "fixedlengthinputformat.record.length=BYTES.");
  }
  return std::make_shared<FixedFormat>(record_length);
}

}  // namespace splitmr
