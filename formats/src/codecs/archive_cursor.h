// Reading the members of a zip or tar file, with nothing written to disk.
//
// A member of a plain zip or tar file is opened where it lies, so threads read members
// independently. A compressed archive, such as a .tar.gz, can only be read from its start.
#pragma once

#include <splitmr/listing.h>

#include <clocale>
#include <exception>
#include <unordered_set>

#include "codecs/zip_directory.h"

struct archive;

namespace splitmr {

// .zip, .tgz, or .tar before any codec's suffix.
bool has_archive_suffix(std::string_view path);

// libarchive gives names in the locale's encoding, and the "C" locale has only ASCII. So this makes
// the thread's locale UTF-8, until the result is destroyed.
inline auto use_utf8_locale() {
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return std::unique_ptr<std::remove_pointer_t<locale_t>, locale_t (*)(locale_t)>(uselocale(utf8),
                                                                                  uselocale);
}

class ArchiveCursor {
 public:
  struct Entry {
    std::string name;
    std::uint64_t offset;  // for InputFile::member
    bool is_file;
    // A folder; or a hard link to itself, which tar stores for a file that it was given twice.
    bool adds_nothing;
  };

  explicit ArchiveCursor(std::shared_ptr<const InputFile> archive);
  ArchiveCursor(const ArchiveCursor&) = delete;
  ArchiveCursor& operator=(const ArchiveCursor&) = delete;
  ~ArchiveCursor();

  // Nothing after the last. Like read(), it throws if the archive is damaged or has changed.
  std::optional<Entry> next();
  // The bytes of the present entry. The result must not outlive this.
  std::unique_ptr<Source> read();

  // Moves `cursor` to `member`. In a compressed archive it starts afresh if it is past that.
  static void seek(std::shared_ptr<ArchiveCursor>& cursor, const InputFile& member);

 private:
  class Stored;
  class Member;

  void open_reader(std::uint64_t offset);
  std::optional<Entry> read_header();
  void check(std::int64_t status) const;

  std::shared_ptr<const InputFile> input_;
  File file_;
  std::uint64_t position_ = 0;  // in the file
  std::unique_ptr<Source> bytes_;
  std::string buffer_;
  std::exception_ptr failure_;    // which cannot pass through the library
  std::uint64_t last_zeros_ = 0;  // how many end what has been read
  std::unique_ptr<::archive, int (*)(::archive*)> reader_;
  std::uint64_t offset_ = 0;  // of the present entry

  // For a plain zip file
  std::optional<ZipDirectory> zip_;
  std::uint64_t next_record_ = 0;
  std::unordered_set<std::int64_t> data_offsets_;  // of the members that next() has given
};

}  // namespace splitmr
