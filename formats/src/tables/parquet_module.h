// The interface of the module that decodes Parquet (formats/parquet/). libparquet brings over a
// hundred other libraries, so it is loaded only when a job meets its first Parquet file.
#pragma once

#include <splitmr/detail/row_groups.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace splitmr {

// What the module needs from its caller. An exception from these passes through the module.
class ParquetSource {
 public:
  virtual ~ParquetSource() = default;
  virtual std::uint64_t size() const = 0;
  // Fills `into` unless the file ends first.
  virtual std::size_t read_at(std::uint64_t offset, std::span<char> into) = 0;
  // Called before each allocation, with the total that the module will then hold.
  virtual void set_memory(std::uint64_t bytes) = 0;
};

class ParquetRows {
 public:
  virtual ~ParquetRows() = default;
  // Returns false after the last. The text lasts until the next call.
  virtual bool next(std::string_view& row) = 0;
};

// Threads may share one.
class ParquetFooter {
 public:
  virtual ~ParquetFooter() = default;

  // If `wanted` is unset, each row is a JSON object. Otherwise it has some indexes into `paths`,
  // and a row is the text of those cells. Each but the last follows its length, as a CellLength.
  using Wanted = std::optional<std::vector<std::size_t>>;
  using CellLength = std::uint32_t;
  virtual std::unique_ptr<ParquetRows> read(ParquetSource& source, std::size_t row_group,
                                            const Wanted& wanted) const = 0;

  std::vector<RowGroup> row_groups;
  std::vector<std::string> paths;  // the columns, and then the members of structs, as in user.city
  std::size_t columns = 0;
};

// The module's one symbol. A fault in the file throws a std::exception that gives only the cause.
extern "C" void splitmr_read_parquet_footer(ParquetSource& source,
                                            std::shared_ptr<const ParquetFooter>& footer);

}  // namespace splitmr
