// A stream of bytes. Files, pipes, decompressors and text decoders are all Sources, and stack.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace splitmr {

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

class Source {
 public:
  virtual ~Source() = default;

  // Reads at least one byte into `into`, which is not empty. Returns 0 at the end, and again on
  // every later call. Throws an Error that names the file.
  virtual std::size_t read(std::span<char> into) = 0;

  // How many of the stream's first bytes lie inside the chunk that it was opened for. The stream
  // goes on past them, so that a reader can finish its last record. `unlimited` stands for "all
  // so far": the true number is given no later than the first byte beyond it.
  virtual std::uint64_t owned() const { return unlimited; }
};

}  // namespace splitmr
