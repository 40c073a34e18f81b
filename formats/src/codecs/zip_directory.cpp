// The offsets of fields are those of PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16.
#include "codecs/zip_directory.h"

#include <splitmr/detail/file_version.h>

#include <algorithm>

#include "codecs/coder.h"

namespace splitmr {
namespace {

constexpr std::size_t record_size = 46;  // before its name, extra fields and comment
constexpr std::size_t end_size = 22;     // before the comment of the whole file
constexpr std::size_t longest_comment = 0xFFFF;
constexpr std::size_t zip64_end_size = 56;
constexpr std::size_t zip64_locator_size = 20;

std::uint64_t little_endian(std::string_view bytes, std::size_t at, std::size_t length) {
  std::uint64_t number = 0;
  while (length-- > 0) number = number << 8 | (bytes[at + length] & 0xFF);
  return number;
}

}  // namespace

ZipDirectory::ZipDirectory(const InputFile& archive, const File& file)
    : archive_(archive), file_(file) {
  constexpr std::size_t zip64_size = zip64_end_size + zip64_locator_size;
  const std::size_t length =
      std::min<std::uint64_t>(archive.size, zip64_size + end_size + longest_comment);
  const std::string tail = read(archive.size - length, length);
  std::size_t at = length < end_size ? tail.npos : tail.rfind("PK\5\6", length - end_size);
  if (at == tail.npos) throw_damaged();
  const bool is_zip64 = at >= zip64_size && tail.compare(at - zip64_size, 4, "PK\6\6") == 0;
  if (is_zip64) at -= zip64_size;
  const std::uint64_t size =
      is_zip64 ? little_endian(tail, at + 40, 8) : little_endian(tail, at + 12, 4);
  end_ = archive.size - length + at;
  // Only an empty zip file has no records, and then nothing comes before its end.
  if (size > end_ || (size == 0 && end_ > 0)) throw_damaged();
  begin_ = end_ - size;
  terminator_ = tail.substr(at, 4);
}

std::uint64_t ZipDirectory::select(std::uint64_t offset) {
  const std::string fixed = read(offset, record_size);
  const std::size_t length = record_size + little_endian(fixed, 28, 2) +
                             little_endian(fixed, 30, 2) + little_endian(fixed, 32, 2);
  if (!fixed.starts_with("PK\1\2") || offset + length > end_) throw_damaged();
  selected_ = read(offset, length) + terminator_;
  return offset + length;
}

void ZipDirectory::patch(std::uint64_t offset, std::span<char> bytes) const {
  const std::uint64_t first = std::max(offset, begin_);
  const std::uint64_t last = std::min(offset + bytes.size(), begin_ + selected_.size());
  if (first < last) selected_.copy(&bytes[first - offset], last - first, first - begin_);
}

std::string ZipDirectory::read(std::uint64_t offset, std::size_t length) const {
  std::string bytes(length, '\0');
  if (file_.read_at(offset, bytes) < length) throw_damaged();
  return bytes;
}

void ZipDirectory::throw_damaged() const {
  check_unchanged(archive_, file_);
  throw_cannot_unpack(archive_.path, "the directory that ends a zip file is missing or damaged");
}

}  // namespace splitmr
