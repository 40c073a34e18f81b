// The module that decodes Parquet, with Apache Arrow's libparquet. It reads only the wanted
// columns, a few rows at a time, and only on the caller's thread.
#include <arrow/array.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <sys/mman.h>
#include <unistd.h>

#include <set>
#include <utility>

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
    check(ProxyMemoryPool::Allocate(size, alignment, out));
    prefer_huge_pages(*out, size);
    return Status::OK();
  }
  // The old block and the new one exist together while it is copied.
  Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                    std::uint8_t** block) override {
    std::uint8_t* larger = nullptr;
    check(Allocate(new_size, alignment, &larger));
    std::memcpy(larger, *block, std::min(old_size, new_size));
    Free(std::exchange(*block, larger), old_size, alignment);
    return Status::OK();
  }

 private:
  // Each row group takes new buffers for its pages. Small faults on those would take a quarter of
  // the time (words-parquet in bench/).
  static void prefer_huge_pages(std::uint8_t* block, std::int64_t size) {
    const std::size_t before = reinterpret_cast<std::uintptr_t>(block) % getpagesize();
    if (size >= 2 << 20) madvise(block - before, size + before, MADV_HUGEPAGE);
  }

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

std::shared_ptr<parquet::FileMetaData> read_metadata(ParquetSource& source) {
  arrow::MemoryPool* const pool = arrow::system_memory_pool();  // The metadata outlives any reader.
  std::shared_ptr metadata =
      parquet::ParquetFileReader::Open(std::make_shared<SourceFile>(source, *pool),
                                       parquet::ReaderProperties(pool))
          ->metadata();
  // Arrow's writer notes which of its own types each column had. That changes no value's text, but
  // for a pandas category the reader would copy the whole dictionary into every batch.
  const auto notes =
      std::const_pointer_cast<arrow::KeyValueMetadata>(metadata->key_value_metadata());
  if (notes != nullptr && notes->Contains("ARROW:schema")) check(notes->Delete("ARROW:schema"));
  return metadata;
}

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

// Some stored columns of one row group, in batches of about 256 KiB.
class BatchReader {
 public:
  BatchReader(ParquetSource& source, arrow::MemoryPool& pool,
              const std::shared_ptr<parquet::FileMetaData>& metadata, int group,
              std::vector<int> leaves)
      : file_(open_file(source, pool, metadata)), group_(group), leaves_(std::move(leaves)) {}

  // Returns null after the last. Nothing tells the size of a row before it is read, so when large
  // rows follow small ones, a batch may exceed the budget. Then smaller batches are tried.
  std::shared_ptr<arrow::RecordBatch> next() {
    while (true) {
      try {
        if (batches_ == nullptr) start();
        std::shared_ptr batch = read(rows_);
        if (batch != nullptr) choose_next_size(*batch);
        return batch;
      } catch (const std::exception&) {
        if (rows_ == 1) throw;
        rows_ = most_rows_ = std::max<std::int64_t>(rows_ / 32, 1);
        batches_.reset();
      }
    }
  }

 private:
  // libparquet cannot seek, so a second start reads the earlier batches again.
  void start() {
    batches_ = value_of(file_->GetRecordBatchReader({group_}, leaves_));
    for (const std::int64_t rows : earlier_rows_) read(rows);
  }

  std::shared_ptr<arrow::RecordBatch> read(std::int64_t rows) {
    file_->set_batch_size(rows);
    return value_of(batches_->Next());
  }

  // Rows may get larger, so the count grows gradually.
  void choose_next_size(const arrow::RecordBatch& last) {
    if (most_rows_ > 1) earlier_rows_.push_back(last.num_rows());
    const std::int64_t fitting = (rows_ << 18) / (arrow::util::TotalBufferSize(last) + 1);
    rows_ = std::clamp<std::int64_t>(std::min(fitting, 4 * rows_), 1, most_rows_);
  }

  std::unique_ptr<parquet::arrow::FileReader> file_;
  int group_;
  std::vector<int> leaves_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::int64_t rows_ = 1;  // in the next batch
  std::int64_t most_rows_ = 1024;
  std::vector<std::int16_t> earlier_rows_;  // in each batch so far, while a retry is possible
};

constexpr const char* wrong_row_count = "a row group does not have the rows that the footer lists";

// For a job that wants none of the file's columns, as when its one field comes from a folder's
// name.
class EmptyRows final : public ParquetRows {
 public:
  explicit EmptyRows(const parquet::RowGroupMetaData& group) : rows_left_(group.num_rows()) {
    if (rows_left_ > 0 && group.ColumnChunk(0)->num_values() < rows_left_)
      throw std::runtime_error(wrong_row_count);
  }

  bool next(std::string_view& row) override {
    row = "";
    return rows_left_-- > 0;
  }

 private:
  std::int64_t rows_left_;
};

class Rows final : public ParquetRows {
 public:
  // With no `paths`, each row is a JSON object.
  Rows(ParquetSource& source, const std::shared_ptr<parquet::FileMetaData>& metadata, int group,
       const std::set<int>& leaves, std::optional<std::vector<Path>> paths)
      : pool_(source),
        batches_(source, pool_, metadata, group, {leaves.begin(), leaves.end()}),
        paths_(std::move(paths)),
        rows_left_(metadata->RowGroup(group)->num_rows()) {}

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
    const std::shared_ptr<arrow::RecordBatch> batch = batches_.next();
    if (batch == nullptr || batch->num_rows() == 0 || batch->num_rows() > rows_left_)
      throw std::runtime_error(wrong_row_count);
    check(batch->Validate());
    index_ = 0;
    batch_rows_ = batch->num_rows();
    rows_left_ -= batch_rows_;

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
      array = value_of(parent.GetFlattenedField(parent.struct_type()->GetFieldIndex(name), &pool_));
    }
    return array;
  }

  CountedPool pool_;
  BatchReader batches_;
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
    metadata_ = read_metadata(source);
    if (metadata_->is_encryption_algorithm_set()) throw std::runtime_error(encrypted);
    for (int i = 0; i < metadata_->num_row_groups(); ++i)
      row_groups.push_back(locate(*metadata_->RowGroup(i), source.size()));
    const std::unique_ptr file = open_file(source, *arrow::system_memory_pool(), metadata_);
    columns = file->manifest().schema_fields.size();
    add_paths(file->manifest().schema_fields, {}, "");
  }

  std::unique_ptr<ParquetRows> read(ParquetSource& source, std::size_t row_group,
                                    const Wanted& wanted) const override {
    const int group = static_cast<int>(row_group);
    std::vector<Path> chosen;
    std::set<int> leaves;
    for (std::size_t i = 0; i < (wanted ? wanted->size() : columns); ++i) {
      const Path& path = chosen.emplace_back(located_paths_[wanted ? (*wanted)[i] : i]);
      leaves.insert(path.leaves.begin(), path.leaves.end());
    }
    if (leaves.empty()) return std::make_unique<EmptyRows>(*metadata_->RowGroup(group));
    return std::make_unique<Rows>(source, metadata_, group, leaves,
                                  wanted ? std::optional(std::move(chosen)) : std::nullopt);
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
    std::set<std::string> names;
    for (const SchemaField& field : fields) {
      paths.push_back(prefix + field.field->name());
      if (!names.insert(paths.back()).second)
        throw std::runtime_error("two of its columns are named " + paths.back() + ". Rename one");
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
