// One shape for the decompression libraries, so that one loop serves them all.
#pragma once

#include <splitmr/codec.h>

#include <functional>
#include <memory>
#include <new>
#include <span>
#include <string_view>

namespace splitmr {

// The bytes that a Coder has yet to take, and the buffer that it has yet to fill.
struct Flow {
  std::string_view in;
  std::span<char> out;
  bool last = false;  // No input follows `in`.
};

enum class Step {
  more,         // Call again, with more input or more space for output.
  ended,        // A member is complete. A decoder's next step begins another.
  damaged,      // The input is not of this format.
  over_memory,  // The member needs more memory than the decoder was given.
};

// A library's decoder. It cannot move, since the libraries point back at their streams.
class Coder {
 public:
  Coder() = default;
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  virtual ~Coder() = default;

  // Advances both ends of `flow`, each of which is shorter than 4 GiB.
  virtual Step step(Flow& flow) = 0;

 protected:
  // Runs `call` on a stream of zlib's design, which libbz2 and liblzma share.
  template <class Stream, class Call>
  static auto drive(Stream& stream, Flow& flow, Call call) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(flow.in.data()));
    stream.avail_in = flow.in.size();
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(flow.out.data());
    stream.avail_out = flow.out.size();
    const auto status = call(&stream);
    flow.in.remove_prefix(flow.in.size() - stream.avail_in);
    flow.out = flow.out.last(stream.avail_out);
    return status;
  }

  // With fixed, valid parameters, lack of memory is the only way for a library to fail to start.
  static void check_allocated(bool allocated) {
    if (!allocated) throw std::bad_alloc();
  }
};

// Reads compressed data from an offset, and returns how many bytes there were.
using ReadAt = std::function<std::size_t(std::uint64_t offset, std::span<char> into)>;

// `codec` is not Codec::none. The memory leaves out the buffers around a Coder.
std::unique_ptr<Coder> make_decoder(Codec codec, std::uint64_t memory);
std::uint64_t decoder_memory(Codec codec, const ReadAt& read_at);
// Those two use these.
std::unique_ptr<Coder> make_zstd_decoder(std::uint64_t memory);
std::uint64_t zstd_decoder_memory(const ReadAt& read_at);
std::unique_ptr<Coder> make_block_decoder(Codec codec);

// All that decompress() takes, by the data's header. It is decompress() that reports a bad header.
std::uint64_t decompressor_memory(Codec codec, const ReadAt& read_at);

// Throws "cannot unpack PATH: CAUSE. REMEDY".
[[noreturn]] void throw_cannot_unpack(std::string_view path, std::string_view cause,
                                      std::string_view remedy = "Replace it with a valid copy.");
// For a file whose first bytes do not fit its codec.
[[noreturn]] void throw_wrong_format(std::string_view path, Codec codec);

}  // namespace splitmr
