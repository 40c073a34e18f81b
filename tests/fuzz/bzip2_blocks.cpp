// Fuzzes the bzip2 marker finder against a search of every bit, and the reading of a file in
// chunks against libbz2's reading of it from end to end.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "../unit/bzip2_files.h"

namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "false: %s\n", claim);
  std::abort();
}

// The text of all streams, or nothing if libbz2 objects to any.
std::optional<std::string> text_by_libbz2(std::string bytes) {
  std::string text;
  bz_stream stream{.next_in = bytes.data(), .avail_in = static_cast<unsigned>(bytes.size())};
  while (stream.avail_in > 0) {
    BZ2_bzDecompressInit(&stream, 0, 0);
    int status = BZ_OK;
    do {
      char buffer[4096];
      stream.next_out = buffer;
      stream.avail_out = sizeof buffer;
      status = BZ2_bzDecompress(&stream);
      text.append(buffer, stream.next_out);
    } while (status == BZ_OK && stream.avail_out == 0);
    BZ2_bzDecompressEnd(&stream);
    if (status != BZ_STREAM_END) return std::nullopt;
  }
  return text;
}

// Mutation alone hardly ever makes a sound file, so the input also serves as text to pack: a tab
// ends a block, and a newline ends a stream.
std::string pack(std::string_view text) {
  std::string packed;
  std::vector<std::string> blocks(1);
  for (const char c : text) {
    blocks.back() += c;
    if (c == '\t') blocks.emplace_back();
    if (c == '\n') packed += bzip2_stream(std::exchange(blocks, {""}), 1);
  }
  return packed + bzip2_stream(blocks, 1);
}

}  // namespace

// The first byte is the size of a chunk, and the next two choose a bit to damage.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  const std::size_t chunk_size = data[0] + 1;
  const std::size_t damage = data[1] << 8 | data[2];
  const std::string input(data + 3, data + size);

  require(markers_found(input) == markers_in(input), "the finder finds every marker, and no more");
  const auto whole = text_by_libbz2(input);
  const auto chunked = text_in_chunks(input, chunk_size);
  require(!whole || !chunked || whole == chunked, "chunks hold libbz2's text");
  require(!whole || text_in_chunks(input, size) == whole, "one chunk reads what libbz2 reads");

  const std::string text = input.substr(0, 200);
  std::string packed = pack(text);
  require(text_in_chunks(packed, chunk_size) == text, "chunks of a sound file hold its text");
  packed[damage / 8 % packed.size()] ^= static_cast<char>(1 << damage % 8);
  require(text_in_chunks(packed, chunk_size).value_or(text) == text, "damage never changes text");
  return 0;
}
