#include "codecs/archive_cursor.h"

#include <archive.h>
#include <archive_entry.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "codecs/coder.h"
#include "codecs/signatures.h"

namespace splitmr {

class ArchiveCursor::Stored final : public Source {
 public:
  explicit Stored(ArchiveCursor& cursor) : cursor_(cursor) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = cursor_.file_.read_at(cursor_.position_, into);
    check_unchanged(*cursor_.input_, cursor_.file_);
    if (cursor_.zip_) cursor_.zip_->patch(cursor_.position_, into.first(count));
    cursor_.position_ += count;
    return count;
  }

 private:
  ArchiveCursor& cursor_;
};

class ArchiveCursor::Member final : public Source {
 public:
  explicit Member(ArchiveCursor& cursor) : cursor_(cursor) {}

  std::size_t read(std::span<char> into) override {
    if (has_ended_) return 0;
    const la_ssize_t count = archive_read_data(cursor_.reader_.get(), into.data(), into.size());
    cursor_.check(count);
    has_ended_ = count == 0;
    return count;
  }

 private:
  ArchiveCursor& cursor_;
  bool has_ended_ = false;
};

bool has_archive_suffix(std::string_view path) {
  return has_suffix(path, ".zip") || has_suffix(path, ".tgz") ||
         has_suffix(without_codec_suffix(path), ".tar");
}

ArchiveCursor::ArchiveCursor(std::shared_ptr<const InputFile> archive)
    : input_(std::move(archive)),
      file_(File::open(input_->path)),
      bytes_(decompress(input_->codec, std::make_unique<Stored>(*this), input_->path,
                        input_->decompressor_memory)),
      buffer_(16 << 10, '\0'),
      reader_(nullptr, archive_read_free) {
  if (input_->codec != Codec::none) return;
  const Signature* signature =
      signature_of({buffer_.data(), file_.read_at(0, std::span(buffer_).first(head_size))});
  if (signature != nullptr ? signature->start.starts_with("PK") : has_suffix(input_->path, ".zip"))
    next_record_ = zip_.emplace(*input_, file_).begin();
}

// `offset` is that of the entry to be read first. In a compressed archive it is 0.
void ArchiveCursor::open_reader(std::uint64_t offset) {
  offset_ = offset;
  position_ = zip_ ? 0 : offset;
  reader_.reset(archive_read_new());
  ::archive* const reader = reader_.get();
  if (zip_) {
    next_record_ = zip_->select(offset);
    archive_read_support_format_zip_seekable(reader);
  } else {
    archive_read_support_format_tar(reader);
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    if (input_->codec != Codec::none) archive_read_support_format_zip_streamable(reader);
  }
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(
      reader, [](::archive*, void* data, const void** bytes) -> la_ssize_t {
        auto& self = *static_cast<ArchiveCursor*>(data);
        *bytes = self.buffer_.data();
        try {
          const std::string_view got(self.buffer_.data(), self.bytes_->read(self.buffer_));
          const std::size_t zeros = got.size() - (got.find_last_not_of('\0') + 1);
          self.last_zeros_ = zeros + (zeros == got.size() ? self.last_zeros_ : 0);
          return std::ssize(got);
        } catch (...) {
          self.failure_ = std::current_exception();
          return ARCHIVE_FATAL;
        }
      });
  if (zip_) {
    archive_read_set_seek_callback(reader, [](::archive*, void* data, la_int64_t step, int whence) {
      auto& self = *static_cast<ArchiveCursor*>(data);
      self.position_ = step + (whence == SEEK_SET   ? 0
                               : whence == SEEK_CUR ? self.position_
                                                    : self.input_->size);
      return static_cast<la_int64_t>(self.position_);
    });
  }
  if (input_->codec == Codec::none) {
    // A skip stops at the end of the file, so that one that is cut off is noticed.
    archive_read_set_skip_callback(reader, [](::archive*, void* data, la_int64_t wanted) {
      auto& self = *static_cast<ArchiveCursor*>(data);
      const auto count = std::clamp<la_int64_t>(self.input_->size - self.position_, 0, wanted);
      self.position_ += count;
      self.last_zeros_ = 0;
      return count;
    });
  }
  check(archive_read_open1(reader));
}

ArchiveCursor::~ArchiveCursor() = default;

void ArchiveCursor::check(std::int64_t status) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status >= 0) return;
  const char* const message = archive_error_string(reader_.get());
  const std::string_view cause = message != nullptr ? message : "it is damaged";
  throw_cannot_unpack(
      input_->path, printable(cause.substr(0, cause.find_last_not_of(". \n") + 1)),
      "If it has a password, or unzip or tar can extract it, give the extracted files as INPUT.");
}

std::optional<ArchiveCursor::Entry> ArchiveCursor::next() {
  if (!zip_) {
    if (!reader_) open_reader(0);
    return read_header();
  }
  if (next_record_ == zip_->end()) return std::nullopt;
  open_reader(next_record_);
  std::optional<Entry> entry = read_header();
  if (!entry || !data_offsets_.insert(archive_filter_bytes(reader_.get(), 0)).second)
    throw_cannot_unpack(input_->path, "an entry of its directory has the wrong offset");
  return entry;
}

std::optional<ArchiveCursor::Entry> ArchiveCursor::read_header() {
  const auto locale = use_utf8_locale();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader_.get(), &entry);
  check(status);  // A warning too: after one, the entry may have the wrong name or size.
  const bool is_tar =
      (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  if (status == ARCHIVE_EOF && is_tar && last_zeros_ < 512)
    throw_cannot_unpack(input_->path,
                        "it lacks the zeros that end a tar file, so members may be missing");
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (!zip_) offset_ = archive_read_header_position(reader_.get());
  const char* const name = archive_entry_pathname(entry);
  if (name == nullptr || std::strlen(name) > PATH_MAX)
    throw_cannot_unpack(input_->path, "a member has no name, or one longer than 4,096 bytes");
  const auto kind = archive_entry_filetype(entry);
  const char* const target = archive_entry_hardlink(entry);
  return Entry{name, offset_, kind == AE_IFREG && target == nullptr,
               kind == AE_IFDIR || (target != nullptr && std::strcmp(target, name) == 0)};
}

std::unique_ptr<Source> ArchiveCursor::read() { return std::make_unique<Member>(*this); }

void ArchiveCursor::seek(std::shared_ptr<ArchiveCursor>& cursor, const InputFile& member) {
  const bool is_compressed = member.archive->codec != Codec::none;
  if (!cursor || cursor->input_ != member.archive ||
      (is_compressed && cursor->offset_ >= member.member)) {
    cursor.reset();
    cursor = std::make_shared<ArchiveCursor>(member.archive);
  }
  if (!is_compressed) cursor->open_reader(member.member);
  do {
    if (!(is_compressed ? cursor->next() : cursor->read_header()))
      throw_changed(*member.archive, "shrank");
  } while (is_compressed && cursor->offset_ < member.member);
}

}  // namespace splitmr
