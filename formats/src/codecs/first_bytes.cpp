#include "codecs/first_bytes.h"

#include <fmt/format.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include "codecs/archive_cursor.h"
#include "codecs/coder.h"
#include "codecs/encoding.h"
#include "codecs/not_text.h"
#include "codecs/signatures.h"

namespace splitmr {
namespace {

// Reads a file in small steps, since only the start of its text is wanted.
class FileStart final : public Source {
 public:
  explicit FileStart(const File& file) : file_(file) {}

  std::size_t read(std::span<char> into) override {
    into = into.first(std::min(into.size(), step));
    const std::size_t count = has_ended_ ? 0 : file_.read_at(offset_, into);
    offset_ += count;
    has_ended_ = count < into.size();
    return count;
  }

 private:
  static constexpr std::size_t step = 4 << 10;
  const File& file_;
  std::uint64_t offset_ = 0;
  bool has_ended_ = false;
};

// `head` is the start of the input after any decompression.
void refuse_unless_text(const InputFile& input, std::string_view head) {
  const Codec codec = input.codec;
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
    const bool needs_own_file =
        signature->has_members ||
        (signature->start == "PAR1" && (input.is_pipe || input.archive || codec != Codec::none));
    const char* const why =
        !needs_own_file ? "not text" : "which is read only as a file of its own";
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

// Records which file this is, and which version of it, for check_unchanged().
void record_version(InputFile& input, const File& file, std::string_view head) {
  const FileStatus status = status_of(file);
  // Files in /proc claim to be empty, and those in /sys to fill a page. Both are read as pipes.
  input.is_pipe = status.size == 0 ? !head.empty() : head.size() < std::min(status.size, head_size);
  input.size = input.is_pipe ? 0 : status.size;
  input.device = status.device;
  input.inode = status.inode;
  input.times = status.times;
  input.samples = hash_samples(file, input.size, head);
}

// `head` is the start of the file after any decompression.
bool is_archive(const std::string& path, Codec codec, std::string_view head) {
  if (const Signature* signature = signature_of(head)) return signature->has_members;
  // The oldest kind of tar file has no signature, but like any it has NULs.
  const bool is_named_tar =
      has_suffix(path, ".tgz") ? codec != Codec::none : has_archive_suffix(path);
  return has_suffix(path, ".zip") || (is_named_tar && head.find('\0') != head.npos);
}

}  // namespace

std::unique_ptr<Source> inspect(InputFile& input, std::uint64_t memory,
                                std::unique_ptr<Source> stream, bool may_be_parquet) {
  const bool is_file = stream == nullptr;
  const File file = is_file ? File::open(input.path) : File();
  if (is_file) stream = std::make_unique<FileStart>(file);
  auto text = std::make_unique<Peeked>(std::move(stream));
  const std::string stored(text->head());
  if (is_file) record_version(input, file, stored);
  if (is_file && input.is_pipe) return nullptr;

  const Signature* const signature = signature_of(stored);
  input.is_parquet |= may_be_parquet && signature != nullptr && signature->start.starts_with("PAR");
  if (is_file && input.is_parquet) {
    input.codec = Codec::none;
    input.encoding.clear();
    input.decompressor_memory = parquet_reader_memory;
    return nullptr;
  }
  // A suffix decides the codec. Without one, the signature does.
  if (signature != nullptr && input.codec == Codec::none && !input.is_binary) {
    input.codec = signature->codec;
    input.lacks_suffix = is_file && input.codec != Codec::none;
  }
  if (!input.is_pipe) {
    const auto read_at = [&](std::uint64_t offset, std::span<char> into) {
      if (is_file) return file.read_at(offset, into);
      return stored.copy(into.data(), into.size(), std::min<std::uint64_t>(offset, stored.size()));
    };
    const std::uint64_t needed = decompressor_memory(input.codec, read_at);
    input.decompressor_memory = needed + (input.archive ? input.archive->decompressor_memory : 0);
    memory = std::min(memory, needed);
  }
  if (input.is_binary) return nullptr;

  std::string_view head;
  try {
    text = std::make_unique<Peeked>(decompress(input.codec, std::move(text), input.path, memory));
    head = text->head();
  } catch (const Error&) {
    if (!is_file) throw;
    // Hadoop plans a damaged file like any other, and its map reports the damage.
    refuse_if_misnamed(input, stored);
  }
  input.is_archive = is_file && is_archive(input.path, input.codec, head);
  if (input.is_archive) return nullptr;
  refuse_unless_text(input, head);
  if (!is_file) return text;
  if (const auto marked = encoding_of_mark(head); !marked.empty()) input.encoding = marked;
  return nullptr;
}

}  // namespace splitmr
