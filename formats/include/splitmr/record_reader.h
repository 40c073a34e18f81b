// Read: from a chunk of a file to records.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace splitmr {

class Table;

// What a map function is given. The views last until the next record is read.
struct Record {
  std::uint64_t offset = 0;      // of its first byte in the file, or in Parquet its row's number
  std::string_view text;         // without its line ending: Hadoop's value
  std::string_view key;          // under the keyvalue format, what precedes the separator
  const Table* table = nullptr;  // under csv, jsonl and parquet
  // For Fields, if the reader has found them: where the cells end, from some byte before the text.
  // Code that changes the text must clear it.
  std::span<const std::uint16_t> cell_ends;
  // For Fields too, if the reader has them: the text of each of TableOptions::fields.
  const std::string_view* cells = nullptr;

  // A column's text, the value at a JSON path, or a word of plain text. Numbers start at 1. A cell
  // that is missing is empty. For speed, use Fields (table.h).
  std::string field(std::string_view name) const;
  std::string field(std::size_t number) const { return field(std::to_string(number)); }

  // Makes a key of the text before the first separator, or of all of it if there is none.
  void cut_at(std::string_view separator) {
    key = text.substr(0, text.find(separator));
    text.remove_prefix(key.size() < text.size() ? key.size() + separator.size() : key.size());
  }

  // The key, the separator and the text, which lie side by side.
  std::string_view whole() const {
    return key.data() == nullptr ? text : std::string_view(key.begin(), text.end());
  }
};

// Many whole lines, with their endings.
struct LineBlock {
  std::string_view text;
  std::uint64_t offset = 0;  // of the first
};

// Gives the records that one chunk owns. Over all chunks of a file, each record comes once.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  // Returns false after the last record.
  virtual bool next(Record& record) = 0;

  // The same records in bulk, for a format that says it reads_blocks(). Not mixed with next().
  virtual bool next_block(LineBlock& /*block*/) { return false; }

  // Where the next record starts, if the reader can tell. It serves to show a split's boundaries.
  virtual std::uint64_t offset() const { return 0; }
};

}  // namespace splitmr
