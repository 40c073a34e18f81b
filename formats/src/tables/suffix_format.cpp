// The choice of CSV, JSON Lines or text by each file's suffix.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/table.h>

namespace splitmr {
namespace {

class BySuffix final : public InputFormat {
 public:
  BySuffix(const TableOptions& options, const LineOptions& lines)
      : csv_(csv_format(options)),
        json_(jsonl_format(options)),
        text_(text_format(lines)),
        options_(options) {}

  std::string_view name() const override { return "csv, jsonl or text"; }
  bool can_split(const InputFile& file) const override { return of(file).can_split(file); }
  Slicing slicing(const Chunk& chunk, std::uint64_t bytes, bool needs_offsets) const override {
    return of(*chunk.file).slicing(chunk, bytes, needs_offsets);
  }
  bool can_batch() const override { return true; }
  bool streams_keys() const override { return false; }
  bool reads_blocks() const override { return text_->reads_blocks(); }
  bool reads_blocks_of(const InputFile& file) const override { return of(file).reads_blocks(); }
  bool hadoop_can_read(const InputFile& file) const override { return &of(file) == text_.get(); }
  bool scans_from_start(const InputFile& file) const override {
    return of(file).scans_from_start(file);
  }
  std::string_view delimiter() const override { return text_->delimiter(); }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    const InputFormat& format = of(*chunk.file);
    if (&format == text_.get()) options_.refuse_for_plain_text(input_name(chunk.file->path));
    if (!delimiter().empty() && &format != text_.get()) {
      throw UsageError(
          fmt::format("--delimiter ends records, and those of {} end with their lines. To separate "
                      "fields, use -t.",
                      input_name(chunk.file->path)));
    }
    return format.open(chunk, context);
  }

 private:
  const InputFormat& of(const InputFile& file) const {
    const std::string_view name = without_codec_suffix(file.path);
    if (has_suffix(name, ".csv") || has_suffix(name, ".tsv")) return *csv_;
    return has_suffix(name, ".jsonl") || has_suffix(name, ".ndjson") ? *json_ : *text_;
  }

  std::shared_ptr<const InputFormat> csv_, json_, text_;
  TableOptions options_;
};

}  // namespace

void TableOptions::refuse_for_plain_text(std::string_view input) const {
  const char* const option = has_header.value_or(false) ? "--header"
                             : skip_lines               ? "--skip-lines"
                             : quotes                   ? "--quotes"
                             : bad_rows                 ? "--bad-rows"
                                                        : nullptr;
  if (option == nullptr) return;
  throw UsageError(fmt::format(
      "{} is read as plain text, and {} is for tables. Add --input-format csv, or leave it out.",
      input, option));
}

std::shared_ptr<const InputFormat> format_by_suffix(const TableOptions& options,
                                                    const LineOptions& lines) {
  return std::make_shared<BySuffix>(options, lines);
}

}  // namespace splitmr
