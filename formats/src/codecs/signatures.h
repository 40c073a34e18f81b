// File signatures: what a file's first bytes say that it is. One table serves to choose a codec,
// and to know a file that is not text.
#pragma once

#include <splitmr/codec.h>

#include <array>
#include <string_view>

namespace splitmr {

// How much of a file's start is looked at.
inline constexpr std::size_t head_size = 1024;

// The control characters that text never has. It may have the others: NUL, Hive's 1 to 3, and 28
// to 31 separate fields, and ESC colours logs.
inline bool is_foreign_to_text(char32_t c) { return (c >= 4 && c <= 8) || (c >= 14 && c <= 26); }

struct Signature {
  std::string_view start;  // ? stands for any byte
  std::string_view what;   // "a PDF file"
  Codec codec = Codec::none;
  // Text may start with the same letters. If so, this tells the two apart.
  bool (*confirms)(std::string_view head) = nullptr;
  bool has_members = false;       // that can be read
  std::string_view decompressor;  // for a codec that splitmr lacks: a command that prints the text
};

// Null if there is none. More bytes in `head` never undo a match.
const Signature* signature_of(std::string_view head);

// "UTF-16LE" or its like, if `head` is such text with no byte order mark; else nothing. `head` has
// head_size bytes, or is the whole file.
std::string_view unmarked_encoding_of(std::string_view head);

// Reads the first `size` bytes of a Source ahead, and then gives all of its bytes, from the start.
class Peeked final : public Source {
 public:
  explicit Peeked(std::unique_ptr<Source> source, std::size_t size = head_size)
      : source_(std::move(source)) {
    // A pipe may be slow, so this stops as soon as it has seen a signature.
    while (!has_ended_ && head_.size() < size && signature_of(head_) == nullptr) {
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
  std::uint64_t owned() const override { return source_->owned(); }

 private:
  std::unique_ptr<Source> source_;
  std::array<char, head_size> buffer_;
  std::string_view head_;
  bool has_ended_ = false;
};

}  // namespace splitmr
