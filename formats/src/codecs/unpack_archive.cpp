#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/unpack_archive.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "codecs/archive_cursor.h"
#include "codecs/first_bytes.h"

namespace splitmr {
namespace {

int entries_in_zip_directory(const std::string& path) {
  InputFile zip{.path = path, .is_binary = true};
  inspect(zip, 0);
  const File file = File::open(path);
  ZipDirectory directory(zip, file);
  int count = 0;
  for (std::uint64_t at = directory.begin(); at < directory.end(); at = directory.select(at))
    ++count;
  return count;
}

}  // namespace

void unpack_archive(const std::string& path, const std::string& folder,
                    const std::stop_token& stop) {
  const auto locale = use_utf8_locale();

  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  const auto refuse = [&](const char* cause) {
    throw Error(fmt::format("cannot unpack {}: {}. Ship a valid zip or tar file, or a folder.",
                            printable(path),
                            printable(cause != nullptr ? cause : "it is damaged")));
  };
  const auto check = [&](int status) {
    if (status < ARCHIVE_OK) refuse(archive_error_string(reader.get()));
    return status;
  };
  const auto inside = [&](const char* name) {
    const std::filesystem::path member = name != nullptr ? name : "/";
    if (member.is_absolute() || std::ranges::count(member, "..") > 0) {
      refuse(fmt::format("its member {} would land outside its folder", member.native()).c_str());
    }
    return join_path(folder, member.native());
  };

  for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(reader.get());
  }
  check(archive_read_open_filename(reader.get(), path.c_str(), 64 << 10));
  std::filesystem::create_directory(folder);
  archive_entry* entry = nullptr;
  while (check(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
    if (stop.stop_requested()) throw Cancelled();
    const auto kind = archive_entry_filetype(entry);
    if (kind == AE_IFBLK || kind == AE_IFCHR) refuse("it contains a device");
    archive_entry_copy_pathname(entry, inside(archive_entry_pathname(entry)).c_str());
    if (const char* original = archive_entry_hardlink(entry)) {
      archive_entry_copy_hardlink(entry, inside(original).c_str());
    }
    archive_entry_set_perm(entry, 0700);
    check(archive_read_extract(reader.get(), entry, ARCHIVE_EXTRACT_SECURE_SYMLINKS));
  }
  // libarchive drops, with no warning, an entry whose offset repeats another's.
  const bool is_plain_zip = archive_format(reader.get()) == ARCHIVE_FORMAT_ZIP &&
                            archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE;
  if (is_plain_zip && archive_file_count(reader.get()) != entries_in_zip_directory(path))
    refuse("an entry of its directory has the wrong offset");
}

}  // namespace splitmr
