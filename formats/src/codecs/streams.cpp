// The loop that runs a Coder over a Source.
#include <fmt/format.h>
#include <splitmr/codec.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <utility>

#include "codecs/coder.h"

namespace splitmr {
namespace {

constexpr std::size_t buffer_size = 128 << 10;
constexpr std::size_t longest_step = 1 << 30;  // zlib and libbz2 count in 32 bits.

class Decompressor final : public Source {
 public:
  Decompressor(Codec codec, std::unique_ptr<Source> compressed, std::string path,
               std::uint64_t memory)
      : codec_(codec),
        compressed_(std::move(compressed)),
        path_(std::move(path)),
        memory_(memory),
        decoder_(make_decoder(codec, memory > buffer_size ? memory - buffer_size : 1)) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t capacity = std::min(into.size(), longest_step);
    flow_.out = into.first(capacity);
    while (flow_.out.size() == capacity) {
      if (flow_.in.empty()) refill();
      if (!inside_member_ && !next_member()) return 0;

      const std::size_t offered = flow_.in.size();
      const Step step = decoder_->step(flow_);
      member_has_text_ |= flow_.out.size() < capacity;
      if (step == Step::damaged) throw_damaged();
      if (step == Step::over_memory) throw_over_memory();
      inside_member_ = step == Step::more;
      if (inside_member_ && flow_.in.size() == offered && flow_.out.size() == capacity) {
        throw_cannot_unpack(path_,
                            fmt::format("it ends in the middle of its {} data", codec_name(codec_)),
                            "Let its writer finish, or replace it with a whole copy.");
      }
    }
    return capacity - flow_.out.size();
  }

 private:
  void refill() {
    flow_.in = {buffer_.get(), compressed_->read({buffer_.get(), buffer_size})};
    flow_.last = flow_.in.empty();
  }

  bool next_member() {
    if (flow_.last) return false;
    member_has_text_ = false;
    ++members_;
    if (members_ > 1 && flow_.in.front() == '\0') {
      // Tapes and block devices pad a file with zeros, and no member starts with one.
      for (; !flow_.last; refill()) {
        if (flow_.in.find_first_not_of('\0') != std::string_view::npos) throw_damaged();
      }
    }
    return !flow_.last;
  }

  [[noreturn]] void throw_damaged() const {
    if (members_ == 1 && !member_has_text_) throw_wrong_format(path_, codec_);
    throw_cannot_unpack(
        path_, fmt::format("its {} data is {}", codec_name(codec_),
                           member_has_text_ ? "damaged" : "followed by damaged or foreign bytes"));
  }

  [[noreturn]] void throw_over_memory() const {
    throw_cannot_unpack(path_,
                        fmt::format("its {} data needs more than the {} of memory that it may use",
                                    codec_name(codec_), byte_size(memory_)),
                        "Raise --memory, or decompress it first.");
  }

  Codec codec_;
  std::unique_ptr<Source> compressed_;
  std::string path_;
  std::uint64_t memory_;
  std::unique_ptr<Coder> decoder_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);
  Flow flow_;
  std::uint64_t members_ = 0;  // Counting the present one.
  bool inside_member_ = false;
  bool member_has_text_ = false;
};

}  // namespace

std::uint64_t decompressor_memory(Codec codec, const ReadAt& read_at) {
  return codec == Codec::none ? 0 : decoder_memory(codec, read_at) + buffer_size;
}

std::unique_ptr<Source> decompress(Codec codec, std::unique_ptr<Source> compressed,
                                   const std::string& path, std::uint64_t memory) {
  if (codec == Codec::none) return compressed;
  return std::make_unique<Decompressor>(codec, std::move(compressed), path, memory);
}

}  // namespace splitmr
