// The choice of Parquet, CSV, JSON Lines or text for each file.
#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/table.h>

#include "tables/field_names.h"

namespace splitmr {
namespace {

class ByFile final : public InputFormat {
 public:
  ByFile(std::shared_ptr<const InputFormat> text, TableOptions options, bool by_suffix)
      : text_(std::move(text)), options_(std::move(options)), by_suffix_(by_suffix) {
    options_.needs_header_choice = true;
    csv_ = csv_format(options_);
    json_ = jsonl_format(options_);
    parquet_ = parquet_format(options_);
    for (const std::string& field : options_.fields) names_a_field_ |= !FieldName(field).index;
  }

  std::string_view name() const override {
    return by_suffix_ ? "csv, jsonl or text" : text_->name();
  }
  bool can_split(const InputFile& file) const override { return of(file).can_split(file); }
  Slicing slicing(const Chunk& chunk, std::uint64_t bytes, bool needs_offsets) const override {
    return of(*chunk.file).slicing(chunk, bytes, needs_offsets);
  }
  void add_splits(Plan& plan) const override {
    cutting() == Cutting::by_size ? InputFormat::add_splits(plan) : text_->add_splits(plan);
  }
  Cutting cutting() const override { return text_->cutting(); }
  bool streams_keys() const override { return text_->streams_keys(); }
  bool reads_blocks() const override { return text_->reads_blocks(); }
  bool reads_blocks_of(const InputFile& file) const override { return of(file).reads_blocks(); }
  bool hadoop_can_read(const InputFile& file) const override { return &of(file) == text_.get(); }
  bool scans_from_start(const InputFile& file) const override {
    return of(file).scans_from_start(file);
  }
  std::string_view delimiter() const override { return text_->delimiter(); }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    const InputFormat& format = of(*chunk.file);
    if (&format == text_.get()) {
      if (by_suffix_) options_.refuse_for_plain_text(input_name(chunk.file->path));
    } else if (!delimiter().empty()) {
      throw UsageError(
          fmt::format("--delimiter ends records, and those of {} end with their lines. To separate "
                      "fields, use -t.",
                      input_name(chunk.file->path)));
    }
    return format.open(chunk, context);
  }

 private:
  const InputFormat& of(const InputFile& file) const {
    if (file.is_parquet) return *parquet_;
    if (!by_suffix_ && !options_.finds_json) return *text_;
    const std::string_view name = without_codec_suffix(file.path);
    if (by_suffix_ && (has_suffix(name, ".csv") || has_suffix(name, ".tsv"))) return *csv_;
    const bool is_json = has_suffix(name, ".jsonl") || has_suffix(name, ".ndjson") ||
                         (names_a_field_ && has_suffix(name, ".json"));
    return is_json ? *json_ : *text_;
  }

  std::shared_ptr<const InputFormat> text_, csv_, json_, parquet_;
  TableOptions options_;
  bool by_suffix_;
  bool names_a_field_ = false;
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

std::shared_ptr<const InputFormat> format_by_file(std::shared_ptr<const InputFormat> text,
                                                  const TableOptions& options, bool by_suffix) {
  return std::make_shared<ByFile>(std::move(text), options, by_suffix);
}

}  // namespace splitmr
