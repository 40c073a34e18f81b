// Parquet: each row is a record. A chunk owns the row groups whose midpoints it holds
// (row_groups.h), and the module decodes them (parquet_module.h).
#include <dlfcn.h>
#include <fmt/format.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <utility>

#include "codecs/not_text.h"
#include "tables/json_table.h"
#include "tables/parquet_module.h"
#include "tables/table_cache.h"

namespace splitmr {
namespace {

// The loader searches the program's run path, which CMake and the tarball set.
auto& footer_reader(const InputFile& file) {
  static const auto [module, cause] = [] {
    void* const loaded = dlopen(SPLITMR_PARQUET_MODULE, RTLD_NOW);
    return std::pair(loaded, std::string(loaded == nullptr ? dlerror() : ""));
  }();
  if (module == nullptr) {
    throw NotText(
        file,
        fmt::format("{} is a Parquet file, not text, and this build of splitmr cannot load the "
                    "module that reads Parquet ({}). To read it, use the wheel or the tarball, or "
                    "build with `scripts/demo --conda`. `splitmr splits` still plans by size",
                    input_name(file.path), printable(cause)),
        {});
  }
  return *reinterpret_cast<decltype(&splitmr_read_parquet_footer)>(
      dlsym(module, "splitmr_read_parquet_footer"));
}

// Calls the module, and adds the file's name to its errors.
template <class Call>
auto decode(const InputFile& file, const Call& call) try {
  return call();
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  const std::string_view cause = error.what();
  throw NotText(file,
                fmt::format("cannot read {} as Parquet: {}", input_name(file.path),
                            printable(cause.substr(0, cause.find_last_not_of(".\n ") + 1))),
                {});
}

// Pages are decoded whole, and only their headers tell their sizes. So a reader has
// parquet_reader_memory of its own. Beyond that it draws on the budget's share for a very large
// record, which is twice max_record: all readers share a quarter of it, and one at a time may wait
// for the rest.
class FileWithBudget final : public ParquetSource {
 public:
  FileWithBudget(const InputFile& input, ReadContext& context, std::atomic<std::uint64_t>& shared)
      : input_(input), context_(context), all_borrowed_(shared) {}
  FileWithBudget(const FileWithBudget&) = delete;
  FileWithBudget& operator=(const FileWithBudget&) = delete;
  ~FileWithBudget() override { all_borrowed_ -= borrowed_; }

  std::uint64_t size() const override { return input_.size; }

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    if (!file_) file_ = std::make_unique<File>(File::open(input_.path));
    const std::size_t count = file_->read_at(offset, into);
    check_unchanged(input_, *file_);
    return count;
  }

  void set_memory(std::uint64_t bytes) override {
    const std::uint64_t extra = bytes - std::min(bytes, parquet_reader_memory);
    if (extra > context_.max_record / 2 * 3) {
      throw Error::shareable(fmt::format(
          "the pages of {} need {} or more at once, and the memory budget allows {}. Raise "
          "--memory, read fewer fields, or write the file with smaller pages.",
          input_name(input_.path), byte_size(bytes),
          byte_size(parquet_reader_memory + context_.max_record / 2 * 3)));
    }
    if (has_waited_ || extra <= borrowed_) return;
    const std::uint64_t more = extra - std::exchange(borrowed_, extra);
    const std::uint64_t total = all_borrowed_ += more;
    if (total <= context_.max_record / 2 || !context_.wait_for_memory) return;
    all_borrowed_ -= more;
    borrowed_ -= more;
    context_.wait_for_memory();
    has_waited_ = true;
  }

 private:
  const InputFile& input_;
  ReadContext& context_;
  std::unique_ptr<File> file_;
  std::atomic<std::uint64_t>& all_borrowed_;
  std::uint64_t borrowed_ = 0;
  bool has_waited_ = false;
};

std::shared_ptr<const ParquetFooter> read_footer(const InputFile& file, ParquetSource& source) {
  if (!file.is_plain()) {
    throw Error::shareable(
        fmt::format("cannot read {} as Parquet, which is read from its end: it is {}.",
                    input_name(file.path), why_whole(file)));
  }
  std::shared_ptr<const ParquetFooter> footer;
  decode(file, [&] { footer_reader(file)(source, footer); });
  return footer;
}

// A record is a JSON object, unless the job reads only some fields. Then it holds just their text.
struct ParquetTable final : JsonTable {
  ParquetTable(std::shared_ptr<const ParquetFooter> its_footer, const TableOptions& options)
      : footer(std::move(its_footer)) {
    names = footer->paths;
    folded_names = splitmr::folded_names(names);
    field_count = options.fields.size();
    if (options.reads_only_fields) wanted.emplace();
    for (const std::string& text : options.fields) {
      const std::optional<std::size_t> found = find(text);
      paths.push_back(found ? names[*found] : text);
      is_present.push_back(found.has_value());
      if (found && wanted) wanted->push_back(*found);
    }
  }

  // A field's number counts the top-level columns, and not the members of structs.
  std::optional<std::size_t> find(std::string_view field) const {
    const FieldName name(field);
    const std::size_t searched = name.index ? footer->columns : names.size();
    return name.find_in(std::span(names).first(searched), std::span(folded_names).first(searched));
  }

  std::string field(std::string_view record, std::string_view name) const override {
    const std::optional<std::size_t> found = find(name);
    return found ? JsonTable::field(record, "=" + names[*found]) : "";
  }

  // The schema alone decides whether a row has a field. A member of a null struct is empty.
  void pick(std::string_view record, std::span<std::string_view> cells,
            std::string& scratch) const override {
    if (!wanted) JsonTable::pick(record, cells, scratch);
    for (std::size_t i = 0, left = wanted ? wanted->size() : 0; i < cells.size(); ++i) {
      if (cells[i].empty() || !is_present[i]) cells[i] = is_present[i] ? "" : std::string_view();
      if (!wanted || !is_present[i]) continue;
      auto length = static_cast<ParquetFooter::CellLength>(record.size());
      if (--left > 0)
        record.remove_prefix(record.copy(reinterpret_cast<char*>(&length), sizeof length));
      cells[i] = length > 0 ? record.substr(0, length) : "";
      record.remove_prefix(length);
    }
  }

  std::string describe_fields() const override { return "The fields are: " + list_of(names); }

  std::shared_ptr<const ParquetFooter> footer;
  ParquetFooter::Wanted wanted;
  std::vector<bool> is_present;  // for each of TableOptions::fields
};

class ParquetReader final : public RecordReader {
 public:
  ParquetReader(const Chunk& chunk, ReadContext& context, KnownFile& known,
                const TableOptions& options, std::atomic<std::uint64_t>& borrowed)
      : chunk_(chunk),
        file_(*chunk.file),
        context_(context),
        source_(file_, context, borrowed),
        table_(known.find_table(file_, context, [&] {
          ParquetTable table(read_footer(file_, source_), options);
          if (options.on_table) options.on_table(table, file_);
          return table;
        })) {}

  bool next(Record& record) override {
    return decode(file_, [&] {
      std::string_view row;
      while (!rows_ || !rows_->next(row)) {
        if (!open_next_group()) return false;
      }
      if (row.size() > context_.max_record) [[unlikely]] {
        refuse_record(file_, row_,
                      Error::shareable(fmt::format(
                          "it is larger than {}, the most that the memory budget allows. "
                          "Raise --memory.",
                          byte_size(context_.max_record))));
      }
      record = {row_++, row, {}, &table_};
      return true;
    });
  }

 private:
  bool open_next_group() {
    rows_.reset();
    for (const std::vector<RowGroup>& groups = table_.footer->row_groups; group_ < groups.size();) {
      const RowGroup& group = groups[group_++];
      if (group.midpoint() >= chunk_.start && group.midpoint() < chunk_.end()) {
        rows_ = table_.footer->read(source_, group_ - 1, table_.wanted);
        context_.bytes_read += group.length;
        return true;
      }
      row_ += group.rows;
    }
    return false;
  }

  Chunk chunk_;
  const InputFile& file_;
  ReadContext& context_;
  FileWithBudget source_;
  const ParquetTable& table_;
  std::size_t group_ = 0;  // the next to consider
  std::uint64_t row_ = 0;  // the next to give, counted from the start of the file
  std::unique_ptr<ParquetRows> rows_;
};

class ParquetFormat final : public InputFormat {
 public:
  explicit ParquetFormat(TableOptions options) : options_(std::move(options)) {}

  std::string_view name() const override { return "parquet"; }
  // One thread decodes a row group, however large. Threads that have none map its batches.
  Slicing slicing(const Chunk& chunk, std::uint64_t bytes, bool /*needs_offsets*/) const override {
    return {std::max<std::uint64_t>(chunk.length / bytes, 1), true};
  }
  bool streams_keys() const override { return false; }
  bool hadoop_can_read(const InputFile& /*file*/) const override { return false; }

  std::unique_ptr<RecordReader> open(const Chunk& chunk, ReadContext& context) const override {
    return std::make_unique<ParquetReader>(chunk, context, files_[*chunk.file], options_,
                                           borrowed_);
  }

 private:
  TableOptions options_;
  mutable TableCache files_;
  mutable std::atomic<std::uint64_t> borrowed_ = 0;
};

}  // namespace

std::shared_ptr<const InputFormat> parquet_format(TableOptions options) {
  return std::make_shared<ParquetFormat>(std::move(options));
}

std::vector<RowGroup> read_row_groups(const InputFile& file) {
  ReadContext context;
  std::atomic<std::uint64_t> borrowed = 0;
  FileWithBudget source(file, context, borrowed);
  return read_footer(file, source)->row_groups;
}

}  // namespace splitmr
