// The module that decodes Parquet, with Apache Arrow's libparquet. It reads only the wanted
// columns, a few rows at a time, and only on the caller's thread.
#include <arrow/array.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <set>

#include "cell_text.h"
#include "tables/parquet_module.h"

namespace splitmr {
namespace {

using arrow::Status;
using parquet::arrow::SchemaField;

void check(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T value_of(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

// Tells the source of every allocation, so that it can keep to the memory budget.
class CountedPool final : public arrow::ProxyMemoryPool {
 public:
  explicit CountedPool(ParquetSource& source)
      : ProxyMemoryPool(arrow::system_memory_pool()), source_(source) {}

  Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    source_.set_memory(bytes_allocated() + size);
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }
  // The old block and the new one exist together while it is copied.
  Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                    std::uint8_t** block) override {
    source_.set_memory(bytes_allocated() + new_size);
    return ProxyMemoryPool::Reallocate(old_size, new_size, alignment, block);
  }

 private:
  ParquetSource& source_;
};

class SourceFile final : public arrow::io::RandomAccessFile {
 public:
  SourceFile(ParquetSource& source, arrow::MemoryPool& pool) : source_(source), pool_(pool) {}

  arrow::Result<std::int64_t> GetSize() override { return source_.size(); }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  Status Seek(std::int64_t position) override {
    position_ = position;
    return Status::OK();
  }
  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    const std::size_t count =
        source_.read_at(position_, {static_cast<char*>(out), static_cast<std::size_t>(size)});
    position_ += static_cast<std::int64_t>(count);
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    std::shared_ptr buffer = value_of(arrow::AllocateResizableBuffer(size, &pool_));
    check(buffer->Resize(value_of(Read(size, buffer->mutable_data())), false));
    return buffer;
  }
  Status Close() override { return Status::OK(); }
  bool closed() const override { return false; }

 private:
  ParquetSource& source_;
  arrow::MemoryPool& pool_;
  std::int64_t position_ = 0;
};

// With no `metadata`, it reads the footer.
std::unique_ptr<parquet::arrow::FileReader> open_file(
    ParquetSource& source, arrow::MemoryPool& pool,
    std::shared_ptr<parquet::FileMetaData> metadata) {
  parquet::ReaderProperties pages(&pool);
  pages.enable_buffered_stream();  // Otherwise a column's whole chunk is read at once.
  pages.set_buffer_size(64 << 10);
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties rows(/*use_threads=*/false);
  rows.set_pre_buffer(false);
  rows.set_arrow_extensions_enabled(true);
  // As Spark reads them. In nanoseconds, a date after 2262 would overflow in silence.
  rows.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(std::make_shared<SourceFile>(source, pool), pages, std::move(metadata)));
  return value_of(builder.memory_pool(&pool)->properties(rows)->Build());
}

// A column, or a member of a struct.
struct Path {
  std::vector<std::string> names;  // from the top down
  std::vector<int> leaves;         // the stored columns that make it up
};

void add_leaves(const SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const SchemaField& child : field.children) add_leaves(child, leaves);
}

class Rows final : public ParquetRows {
 public:
  // With no `paths`, each row is a JSON object.
  Rows(ParquetSource& source, const std::shared_ptr<parquet::FileMetaData>& metadata, int group,
       std::optional<std::vector<Path>> paths)
      : pool_(source),
        file_(open_file(source, pool_, metadata)),
        paths_(std::move(paths)),
        rows_left_(metadata->RowGroup(group)->num_rows()) {
    std::set<int> leaves;
    for (const Path& path : paths_.value_or(std::vector<Path>()))
      leaves.insert(path.leaves.begin(), path.leaves.end());
    file_->set_batch_size(1);
    batches_ =
        value_of(paths_ ? file_->GetRecordBatchReader({group}, {leaves.begin(), leaves.end()})
                        : file_->GetRecordBatchReader({group}));
  }

  bool next(std::string_view& row) override {
    if (index_ == batch_rows_ && !read_batch()) return false;
    const std::int64_t index = index_++;
    if (lone_strings_ != nullptr) {
      row = lone_strings_->IsValid(index) ? lone_strings_->GetView(index) : "";
      return true;
    }
    text_.clear();
    for (const std::shared_ptr<arrow::Array>& column : columns_) {
      const std::size_t start = text_.size();
      ParquetFooter::CellLength length = 0;
      const bool is_last = &column == &columns_.back();
      if (!is_last) text_.append(sizeof length, '\0');
      (paths_ ? append_text : append_json)(text_, *column, index);
      length = text_.size() - start - sizeof length;
      if (!is_last) std::memcpy(&text_[start], &length, sizeof length);
    }
    row = text_;
    return true;
  }

 private:
  bool read_batch() {
    columns_.clear();
    if (rows_left_ == 0) return false;
    const std::shared_ptr<arrow::RecordBatch> batch = value_of(batches_->Next());
    if (batch == nullptr || batch->num_rows() == 0 || batch->num_rows() > rows_left_)
      throw std::runtime_error("a row group does not have the rows that the footer lists");
    check(batch->Validate());
    index_ = 0;
    batch_rows_ = batch->num_rows();
    rows_left_ -= batch_rows_;
    // The next batch aims at a MiB. Rows may get larger, so the count grows gradually.
    const std::int64_t fitting = (batch_rows_ << 20) / (arrow::util::TotalBufferSize(*batch) + 1);
    file_->set_batch_size(std::clamp<std::int64_t>(std::min(fitting, 4 * batch_rows_), 1, 1024));

    const std::shared_ptr<arrow::Array> whole = value_of(batch->ToStructArray());
    if (!paths_) columns_.push_back(whole);
    for (std::size_t i = 0; paths_ && i < paths_->size(); ++i)
      columns_.push_back(find(whole, (*paths_)[i]));
    const bool is_lone_string =
        columns_.size() == 1 && columns_[0]->type_id() == arrow::Type::STRING;
    lone_strings_ = is_lone_string ? static_cast<arrow::StringArray*>(columns_[0].get()) : nullptr;
    return true;
  }

  // A member of a null struct is null.
  std::shared_ptr<arrow::Array> find(std::shared_ptr<arrow::Array> array, const Path& path) {
    for (const std::string& name : path.names) {
      const auto& parent = dynamic_cast<const arrow::StructArray&>(*array);
      const int index = parent.struct_type()->GetFieldIndex(name);
      if (index < 0) throw std::runtime_error("two of its columns are named " + name);
      array = value_of(parent.GetFlattenedField(index, &pool_));
    }
    return array;
  }

  CountedPool pool_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::optional<std::vector<Path>> paths_;
  std::int64_t rows_left_;

  std::vector<std::shared_ptr<arrow::Array>> columns_;  // of the present batch
  const arrow::StringArray* lone_strings_ = nullptr;    // if that is all, rows need no copy
  std::int64_t batch_rows_ = 0;
  std::int64_t index_ = 0;
  std::string text_;
};

// By parquet-java's rule, which Spark follows.
RowGroup locate(const parquet::RowGroupMetaData& group, std::uint64_t file_size) {
  RowGroup found{.rows = static_cast<std::uint64_t>(group.num_rows())};
  for (int i = 0; i < group.num_columns(); ++i) {
    const std::unique_ptr column = group.ColumnChunk(i);
    found.length += column->total_compressed_size();
    if (i > 0) continue;
    const std::int64_t dictionary =
        column->has_dictionary_page() ? column->dictionary_page_offset() : 0;
    const std::int64_t data = column->data_page_offset();
    found.start = dictionary > 0 && dictionary < data ? dictionary : data;
  }
  if (group.num_rows() < 0 || found.midpoint() >= file_size)
    throw std::runtime_error("its footer is damaged: a row group lies outside the file");
  return found;
}

class Footer final : public ParquetFooter {
 public:
  explicit Footer(ParquetSource& source) {
    check_ends(source);
    // The metadata keeps using its pool, and outlives the source.
    const std::unique_ptr file = open_file(source, *arrow::system_memory_pool(), nullptr);
    metadata_ = file->parquet_reader()->metadata();
    if (metadata_->is_encryption_algorithm_set()) throw std::runtime_error(encrypted);
    for (int i = 0; i < metadata_->num_row_groups(); ++i)
      row_groups.push_back(locate(*metadata_->RowGroup(i), source.size()));
    columns = file->manifest().schema_fields.size();
    add_paths(file->manifest().schema_fields, {}, "");
  }

  std::unique_ptr<ParquetRows> read(ParquetSource& source, std::size_t row_group,
                                    const Wanted& wanted) const override {
    std::optional<std::vector<Path>> chosen;
    if (wanted) {
      chosen.emplace();
      for (const std::size_t index : *wanted) chosen->push_back(located_paths_[index]);
    }
    return std::make_unique<Rows>(source, metadata_, row_group, std::move(chosen));
  }

 private:
  static constexpr const char* encrypted =
      "it is encrypted. Decrypt it with the program that wrote it";

  // libparquet has one message for all of these.
  static void check_ends(ParquetSource& source) {
    const auto signature_at = [&](std::uint64_t offset) {
      std::string bytes(4, '\0');
      source.read_at(offset, bytes);
      return bytes;
    };
    if (source.size() == 0) throw std::runtime_error("it is empty");
    const std::string first = signature_at(0);
    if (first == "PARE") throw std::runtime_error(encrypted);
    if (first != "PAR1") throw std::runtime_error("it does not start with Parquet's signature");
    if (source.size() < 12 || signature_at(source.size() - 4) != "PAR1")
      throw std::runtime_error("it has no footer, so it is cut off or is still being written");
  }

  // The fields come first, and then their members, so that the columns are the first paths.
  void add_paths(const std::vector<SchemaField>& fields, const std::vector<std::string>& parents,
                 const std::string& prefix) {
    const std::size_t first = paths.size();
    for (const SchemaField& field : fields) {
      paths.push_back(prefix + field.field->name());
      Path& path = located_paths_.emplace_back(Path{parents});
      path.names.push_back(field.field->name());
      add_leaves(field, path.leaves);
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].field->type()->id() != arrow::Type::STRUCT) continue;
      add_paths(fields[i].children, Path(located_paths_[first + i]).names, paths[first + i] + ".");
    }
  }

  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<Path> located_paths_;  // one for each of `paths`
};

}  // namespace

void splitmr_read_parquet_footer(ParquetSource& source,
                                 std::shared_ptr<const ParquetFooter>& footer) {
  footer = std::make_shared<Footer>(source);
}

}  // namespace splitmr
