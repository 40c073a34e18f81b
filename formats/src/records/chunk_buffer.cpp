#include <fmt/format.h>
#include <splitmr/chunk_buffer.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/error.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <cstring>

#include "codecs/archive_cursor.h"
#include "codecs/encoding.h"
#include "codecs/first_bytes.h"

namespace splitmr {
namespace {

// A file from `start` on. It is read with pread, since a mapping would die of SIGBUS if a log were
// truncated.
class FileSource : public Source {
 public:
  FileSource(ReadContext& context, std::uint64_t start, std::uint64_t end)
      : context_(context), position_(start), end_(end) {}

  std::size_t read(std::span<char> into) override {
    const InputFile& input = *context_.open_file;
    // Past its end, a chunk needs only the rest of one record: ask for little, then for more.
    const std::uint64_t wanted = position_ < end_ ? end_ - position_ + 256 : position_ - end_ + 256;
    into = into.first(std::min<std::uint64_t>(into.size(), wanted));
    const std::size_t count =
        input.is_pipe ? context_.file.read(into) : context_.file.read_at(position_, into);
    position_ += count;
    context_.bytes_read += count;
    if (count < into.size() && position_ < input.size) throw_changed(input, "shrank");
    return count;
  }

 private:
  ReadContext& context_;
  std::uint64_t position_;
  std::uint64_t end_;
};

void open_file(const InputFile& input, ReadContext& context) {
  if (input.archive) return ArchiveCursor::seek(context.archive, input);
  context.archive.reset();
  if (context.open_file == &input && !input.is_pipe) return;
  context.open_file = nullptr;
  context.file = input.path == "-" ? File::standard_input() : File::open(input.path);
  context.open_file = &input;
  if (input.is_pipe) context.file.widen_pipe();
}

// The whole of a file that must be read from its start.
std::unique_ptr<Source> open_stream(const InputFile& input, ReadContext& context, bool is_text) {
  std::unique_ptr<Source> source = input.archive
                                       ? context.archive->read()
                                       : std::make_unique<FileSource>(context, 0, unlimited / 2);
  const std::uint64_t memory = std::max(input.decompressor_memory, context.max_record);
  is_text = is_text && !input.is_binary;
  if (input.is_pipe && is_text) {
    InputFile pipe = input;  // The plan's is shared by threads, so it does not change.
    source = inspect(pipe, memory, std::move(source));
  } else {
    source = decompress(input.codec, std::move(source), input.path, memory);
  }
  if (is_text || !input.encoding.empty()) {
    source = decode_text(std::move(source), input.encoding, input.path);
  }
  return source;
}

}  // namespace

ChunkBuffer::ChunkBuffer(const Chunk& chunk, ReadContext& context, Options options)
    : file_(chunk.file), context_(&context) {
  open_file(*file_, context);
  context.buffer.resize(context.buffer_size);
  next_ = filled_ = context.buffer.data();

  if (file_->is_plain()) {
    begin_ = chunk.start;
    end_ = chunk.end();
    planned_end_ = file_->size;
    offset_ = begin_ - std::min<std::uint64_t>(begin_, options.look_back);
    source_ = std::make_unique<FileSource>(context, offset_, end_);
  } else if (file_->is_seekable() && chunk.length < file_->size) {
    // Blocks cannot be decompressed backwards, so both ends of every chunk move on by look_back.
    // The true offsets are unknown after the first chunk.
    offset_ = chunk.start;
    end_base_ = offset_ + options.look_back;
    begin_ = chunk.is_first ? 0 : end_base_;
    source_ = decompress_bzip2_chunk(context.file, chunk.start, chunk.end());
  } else {
    source_ = open_stream(*file_, context, options.is_text);
  }
}

bool ChunkBuffer::fill() {
  compact();
  const Pages& buffer = context_->buffer;
  const std::size_t free = buffer.data() + buffer.size() - filled_;
  const std::size_t count = source_->read({filled_, std::min(free, context_->buffer_size)});
  filled_ += count;
  if (!file_->is_pipe && !file_->archive) check_unchanged(*file_, context_->file);
  if (const std::uint64_t owned = source_->owned(); owned != unlimited) end_ = end_base_ + owned;
  return count > 0;
}

bool ChunkBuffer::fill_to(std::size_t count) {
  while (bytes().size() < count) {
    if (!fill()) return false;
  }
  return true;
}

std::string_view ChunkBuffer::peek(std::size_t count) {
  is_peeking_ = true;
  fill_to(count);
  is_peeking_ = false;
  return bytes().substr(0, count);
}

std::size_t ChunkBuffer::skip_byte_order_mark() {
  constexpr std::size_t length = utf8_byte_order_mark.size();
  if (!fill_to(length) || !bytes().starts_with(utf8_byte_order_mark)) return 0;
  consume(length);
  return length;
}

void ChunkBuffer::compact() {
  Pages& buffer = context_->buffer;
  const std::size_t kept = bytes().size();
  if (kept > context_->max_record && !is_peeking_) {
    throw Error::shareable(
        fmt::format("the record at offset {} of {} is larger than {}, the most that {} --delimiter "
                    "if its records are not lines.",
                    offset_, input_name(file_->path), byte_size(context_->max_record),
                    context_->max_record < largest_record(unlimited)
                        ? "the memory budget allows. Raise --memory, or set"
                        : "a record may be at any --memory. Set"));
  }
  if (kept > context_->large_record && context_->wait_for_memory) context_->wait_for_memory();
  if (next_ != buffer.data()) std::memmove(buffer.data(), next_, kept);
  if (kept == buffer.size()) buffer.resize(2 * kept);
  next_ = buffer.data();
  filled_ = next_ + kept;
}

}  // namespace splitmr
