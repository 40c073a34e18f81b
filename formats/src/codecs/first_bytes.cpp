#include "codecs/first_bytes.h"

#include <fmt/format.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <array>

#include "codecs/archive_cursor.h"
#include "codecs/coder.h"
#include "codecs/encoding.h"
#include "codecs/not_text.h"
#include "codecs/signatures.h"

namespace splitmr {
namespace {

// Reads the head of a Source, and then gives it all, from the start.
class Peeked final : public Source {
 public:
  explicit Peeked(std::unique_ptr<Source> source) : source_(std::move(source)) {
    // A pipe may be slow, so this stops as soon as there is an answer.
    while (!has_ended_ && head_.size() < head_size && signature_of(head_) == nullptr) {
      const std::size_t count = source_->read(std::span(buffer_).subspan(head_.size()));
      head_ = {buffer_.data(), head_.size() + count};
      has_ended_ = count == 0;
    }
  }

  // Only before the first read().
  std::string_view head() const { return head_; }

  std::size_t read(std::span<char> into) override {
    if (head_.empty()) return has_ended_ ? 0 : source_->read(into);
    const std::size_t count = head_.copy(into.data(), into.size());
    head_.remove_prefix(count);
    return count;
  }

 private:
  std::unique_ptr<Source> source_;
  std::array<char, head_size> buffer_;
  std::string_view head_;
  bool has_ended_ = false;
};

// A file in small steps, since only the start of its text is wanted.
class FileStart final : public Source {
 public:
  explicit FileStart(const File& file) : file_(file) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = file_.read_at(offset_, into.first(std::min(into.size(), step)));
    offset_ += count;
    return count;
  }

 private:
  static constexpr std::size_t step = 4 << 10;
  const File& file_;
  std::uint64_t offset_ = 0;
};

// The suffix decides first.
Codec choose_codec(const InputFile& input, std::string_view head) {
  const Signature* signature = signature_of(head);
  return input.codec == Codec::none && signature != nullptr ? signature->codec : input.codec;
}

// `head` is what comes out of `codec`.
void refuse_unless_text(const InputFile& input, Codec codec, std::string_view head) {
  const auto refuse = [&](const std::string& what, NotText::Cure cure) {
    throw NotText(
        input,
        fmt::format(
            "{} {} {}", input_name(input.path),
            codec == Codec::none ? "is" : fmt::format("holds, inside {},", codec_name(codec)),
            what),
        cure);
  };
  if (const Signature* signature = signature_of(head)) {
    const char* const why =
        !signature->has_members ? "not text" : "which is read only as a file of its own";
    refuse(fmt::format("{}, {}", signature->what, why),
           {.decompressor = codec == Codec::none ? signature->decompressor : ""});
  }
  if (input.is_cut_at_nuls || !input.encoding.empty() || !encoding_of_mark(head).empty()) return;
  if (const std::string_view encoding = unmarked_encoding_of(head); !encoding.empty())
    refuse(fmt::format("{} with no byte order mark", encoding), {.encoding = encoding});
}

// For a file that its suffix's codec cannot decompress. `head` is its own first bytes, which may
// show that it is in a format that splitmr lacks, as when a .snappy file is snappy-java's.
void refuse_if_misnamed(const InputFile& input, std::string_view head) {
  const Signature* signature = signature_of(head);
  if (signature == nullptr || signature->codec != Codec::none || signature->has_members) return;
  throw NotText(input,
                fmt::format("cannot unpack {}: it is {}", input_name(input.path), signature->what),
                {.decompressor = signature->decompressor, .is_misnamed = true});
}

std::string decompressed_head(const InputFile& input, const File& file, std::string_view head,
                              std::uint64_t memory) try {
  const Peeked text(decompress(input.codec, std::make_unique<FileStart>(file), input.path,
                               std::min(input.decompressor_memory, memory)));
  return std::string(text.head());
} catch (const Error&) {
  refuse_if_misnamed(input, head);
  return "";  // Hadoop plans a damaged file like any other. Its map reports the damage.
}

}  // namespace

void inspect_file(InputFile& input, std::uint64_t memory) {
  const File file = File::open(input.path);
  const FileStatus status = status_of(file);
  input.size = status.size;
  input.device = status.device;
  input.inode = status.inode;
  input.times = status.times;
  std::string head(head_size, '\0');
  head.resize(file.read_at(0, head));
  // Files in /proc claim to be empty, and those in /sys to fill a page.
  if (input.size == 0 ? !head.empty() : head.size() < std::min(input.size, head_size)) {
    input.is_pipe = true;
    input.size = 0;
    return;
  }
  input.samples = hash_samples(file, input.size, head);
  if (!input.is_binary) {
    const Codec codec = choose_codec(input, head);
    input.lacks_suffix = codec != input.codec;
    input.codec = codec;
  }
  input.decompressor_memory = decompressor_memory(input.codec, file);
  if (input.is_binary) return;
  if (input.codec != Codec::none) head = decompressed_head(input, file, head, memory);
  const Signature* signature = signature_of(head);
  // The oldest kind of tar file has no signature, but like any it has NULs.
  const bool is_named_tar =
      has_suffix(input.path, ".tgz") ? input.codec != Codec::none : has_archive_suffix(input.path);
  const bool is_named_so =
      has_suffix(input.path, ".zip") || (is_named_tar && head.find('\0') != head.npos);
  input.is_archive = signature != nullptr ? signature->has_members : is_named_so;
  if (input.is_archive) return;
  refuse_unless_text(input, input.codec, head);
  if (const auto marked = encoding_of_mark(head); !marked.empty()) input.encoding = marked;
}

void inspect_member(InputFile& input, std::unique_ptr<Source> bytes, std::uint64_t memory) {
  auto stored = std::make_unique<Peeked>(std::move(bytes));
  const std::string_view head = stored->head();
  input.codec = choose_codec(input, head);
  const std::uint64_t needed =
      decompressor_memory(input.codec, [&](std::uint64_t offset, std::span<char> into) {
        return head.copy(into.data(), into.size(), std::min<std::uint64_t>(offset, head.size()));
      });
  input.decompressor_memory = input.archive->decompressor_memory + needed;
  const Peeked text(
      decompress(input.codec, std::move(stored), input.path, std::min(needed, memory)));
  refuse_unless_text(input, input.codec, text.head());
}

std::unique_ptr<Source> inspect_pipe(const InputFile& input, std::unique_ptr<Source> bytes,
                                     std::uint64_t memory) {
  auto stored = std::make_unique<Peeked>(std::move(bytes));
  const Codec codec = choose_codec(input, stored->head());
  auto text = std::make_unique<Peeked>(decompress(codec, std::move(stored), input.path, memory));
  refuse_unless_text(input, codec, text->head());
  return text;
}

}  // namespace splitmr
