// Making bzip2 files of many small blocks, and reading them as a job's chunks do.
#pragma once

#include <bzlib.h>
#include <splitmr/codec.h>
#include <splitmr/error.h>
#include <sys/mman.h>

#include <optional>
#include <string>
#include <vector>

#include "codecs/bzip2_markers.h"

// One stream, in which each of `blocks` ends a block.
inline std::string bzip2_stream(std::vector<std::string> blocks, int level = 9) {
  bz_stream stream{};
  BZ2_bzCompressInit(&stream, level, 0, 0);
  std::string packed;
  const auto run = [&](int action, int unfinished) {
    for (int status = unfinished; status == unfinished;) {
      char buffer[4096];
      stream.next_out = buffer;
      stream.avail_out = sizeof buffer;
      status = BZ2_bzCompress(&stream, action);
      packed.append(buffer, stream.next_out);
    }
  };
  for (std::string& block : blocks) {
    stream.next_in = block.data();
    stream.avail_in = block.size();
    run(BZ_FLUSH, BZ_FLUSH_OK);
  }
  run(BZ_FINISH, BZ_FINISH_OK);
  BZ2_bzCompressEnd(&stream);
  return packed;
}

inline bool bit_of(std::string_view bytes, std::uint64_t bit) {
  return (bytes[bit / 8] & 0x80 >> bit % 8) != 0;
}

// Where `marker` begins, or either marker if none is given, by a search of every bit.
inline std::vector<std::uint64_t> markers_in(std::string_view bytes, std::uint64_t marker = 0) {
  std::vector<std::uint64_t> found;
  std::uint64_t window = 0;
  for (std::uint64_t bit = 0; bit < bytes.size() * 8; ++bit) {
    window = (window << 1 | bit_of(bytes, bit)) & 0xFFFF'FFFF'FFFF;
    const bool either = window == 0x314159265359 || window == 0x177245385090;
    if (bit >= 47 && (marker == 0 ? either : window == marker)) found.push_back(bit - 47);
  }
  return found;
}

// The same, by the finder under test.
inline std::vector<std::uint64_t> markers_found(std::string_view bytes) {
  std::vector<std::uint64_t> found;
  for (auto bit = splitmr::find_bzip2_marker(bytes, 0); bit;
       bit = splitmr::find_bzip2_marker(bytes, *bit + 1)) {
    found.push_back(*bit);
  }
  return found;
}

inline splitmr::File file_holding(std::string_view bytes) {
  splitmr::File file(memfd_create("bzip2", MFD_CLOEXEC), "in.bz2");
  file.write(bytes);
  return file;
}

// Reads no further than it must to learn what the chunk owns.
inline std::string owned_text(const splitmr::File& file, std::uint64_t start, std::uint64_t end) {
  const auto chunk = splitmr::decompress_bzip2_chunk(file, start, end);
  std::string text;
  char buffer[4096];
  for (std::size_t count = 1; count > 0 && text.size() < chunk->owned();) {
    count = chunk->read(buffer);
    text.append(buffer, count);
  }
  text.resize(chunk->owned());
  return text;
}

// What the chunks of `chunk_size` bytes own between them, or nothing if one of them fails.
inline std::optional<std::string> text_in_chunks(std::string_view bytes, std::size_t chunk_size) {
  const splitmr::File file = file_holding(bytes);
  std::string text;
  try {
    for (std::size_t start = 0; start < bytes.size(); start += chunk_size) {
      text += owned_text(file, start, std::min(start + chunk_size, bytes.size()));
    }
  } catch (const splitmr::Error&) {
    return std::nullopt;
  }
  return text;
}
