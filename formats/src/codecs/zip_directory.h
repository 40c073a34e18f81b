// A zip file's central directory: a record for each member, near the end of the file.
//
// libarchive loads the whole directory before it gives any member, and drops without a word a
// record whose offset repeats another's. So splitmr walks the records itself, and shows libarchive
// a directory of one record at a time. A member then costs the same, however many there are.
#pragma once

#include <splitmr/listing.h>

#include <span>

namespace splitmr {

class ZipDirectory {
 public:
  // Throws if `file`, which is `archive`, does not end as a zip file does.
  ZipDirectory(const InputFile& archive, const File& file);

  // Offsets in the file: of the first record, and of what follows the last.
  std::uint64_t begin() const { return begin_; }
  std::uint64_t end() const { return end_; }

  // Makes the record at `offset` the only one that patch() shows. Returns the offset of the next.
  std::uint64_t select(std::uint64_t offset);
  // Changes `bytes`, which were read at `offset`, to those of a file with only that record.
  void patch(std::uint64_t offset, std::span<char> bytes) const;

 private:
  std::string read(std::uint64_t offset, std::size_t length) const;
  [[noreturn]] void throw_damaged() const;

  const InputFile& archive_;
  const File& file_;
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  std::string terminator_;  // the signature at end_
  std::string selected_;    // a record, and that signature
};

}  // namespace splitmr
