// Splitting bzip2: at every cut, each byte of text has one owner, or some chunk fails.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "bzip2_files.h"
#include "codecs/bzip2_block.h"

namespace splitmr {
namespace {

struct Sample {
  std::string packed;
  std::vector<std::string> blocks;

  void add_stream(const std::vector<std::string>& texts, int level) {
    packed += bzip2_stream(texts, level);
    blocks.insert(blocks.end(), texts.begin(), texts.end());
  }
  std::string text() const { return std::accumulate(blocks.begin(), blocks.end(), std::string()); }
};

Sample random_sample(std::mt19937& random) {
  Sample sample;
  for (unsigned streams = 1 + random() % 4; streams > 0; --streams) {
    std::vector<std::string> texts(random() % 4);
    for (std::string& text : texts) {
      text.resize(1 + random() % 200);
      for (char& c : text) c = static_cast<char>('a' + random() % 8);
    }
    sample.add_stream(texts, static_cast<int>(1 + random() % 9));
  }
  return sample;
}

// Text whose block holds `bits`: a block's header has a bit for each byte value in its text.
std::string text_spelling(const std::vector<bool>& bits) {
  std::string text;
  for (std::size_t value = 0; value < bits.size(); ++value) {
    if (bits[value]) text += static_cast<char>(value);
  }
  return text;
}

TEST(Bzip2Markers, AreFoundAtEveryBitAndOnlyWhenWhole) {
  std::mt19937 random(1);
  for (const std::uint64_t marker : {bzip2_block_marker, bzip2_end_marker}) {
    for (std::uint64_t at = 0; at < 100; ++at) {
      std::string bytes((at + 48 + 7) / 8, '\0');
      for (std::uint64_t bit = 0; bit < bytes.size() * 8; ++bit) {
        const std::uint64_t value = bit - at < 48 ? marker >> (47 - (bit - at)) : random();
        bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | (value & 1) << (7 - bit % 8));
      }
      EXPECT_EQ(markers_found(bytes), std::vector{at});
      EXPECT_EQ(find_bzip2_marker(bytes, at), at);
      bytes.pop_back();
      EXPECT_EQ(find_bzip2_marker(bytes, 0), std::nullopt);
    }
  }
}

TEST(Bzip2Markers, AreFoundAcrossTheWindowsOfAFileAndBeyond4GiB) {
  const std::string stream = bzip2_stream({"one", "two"});
  const std::uint64_t second = markers_in(stream).at(1);
  const File file = file_holding("");
  const std::uint64_t offset = 5ULL << 30;
  ASSERT_EQ(pwrite(file.descriptor(), &stream[5], stream.size() - 5, offset + 5),
            stream.size() - 5);
  for (std::uint64_t back = (16 << 10) - 60; back < (16 << 10) + 10; ++back) {
    EXPECT_EQ(next_bzip2_marker(file, (offset - back) * 8, unlimited / 2), offset * 8 + second);
  }
}

TEST(Bzip2Chunk, OwnsTheBlocksWhoseMarkersBeginInItAndReadsOnToTheEnd) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    const Sample sample = random_sample(random);
    const File file = file_holding(sample.packed);
    auto markers = markers_in(sample.packed, bzip2_block_marker);
    ASSERT_EQ(markers.size(), sample.blocks.size());
    if (!markers.empty()) markers.front() = 0;

    for (std::uint64_t start = 0, end = 0; start < sample.packed.size(); start = end) {
      end = start + 1 + random() % (round % 2 == 0 ? 3 : 300);
      std::string owned;
      std::string onward;
      for (std::size_t i = 0; i < markers.size(); ++i) {
        if (markers[i] / 8 >= start && markers[i] / 8 < end) owned += sample.blocks[i];
        if (markers[i] / 8 >= start && !owned.empty()) onward += sample.blocks[i];
      }
      const auto chunk = decompress_bzip2_chunk(file, start, end);
      std::string text;
      for (char piece[7]; const std::size_t count = chunk->read(piece);) {
        text.append(piece, count);
        ASSERT_TRUE(text.size() <= owned.size() || chunk->owned() == owned.size());
      }
      ASSERT_EQ(text, onward) << "round " << round << ", start " << start;
      ASSERT_EQ(chunk->owned(), owned.size());
    }
  }
}

TEST(Bzip2Chunk, ReadsFullBlocksAndBlocksTooLongToHold) {
  std::mt19937 random(3);
  std::string noise(250'000, '\0');
  for (char& c : noise) c = static_cast<char>(random());
  Sample sample;
  sample.add_stream({noise}, 1);
  const std::size_t room = Bzip2Block::text_capacity;
  sample.add_stream({std::string(room, 'a'), std::string(2 * room, 'b') + "c", "end"}, 9);
  for (const std::size_t chunk_size : {31, 70'000, 1'000'000}) {
    EXPECT_TRUE(text_in_chunks(sample.packed, chunk_size) == sample.text()) << chunk_size;
  }
}

TEST(Bzip2Chunk, UnpacksOnlyOneBlockPastItsOwnUnlessAsked) {
  std::string packed = bzip2_stream({"one", "two", "three"});
  packed[markers_in(packed).at(2) / 8 + 13] ^= 1;  // past the marker and the CRC
  EXPECT_EQ(owned_text(file_holding(packed), 0, 10), "one");
  EXPECT_EQ(text_in_chunks(packed, 10), std::nullopt);
}

TEST(Bzip2Chunk, PassesOverFalseMarkers) {
  std::vector<bool> bits;
  for (const std::uint64_t marker : {bzip2_block_marker, bzip2_end_marker, bzip2_block_marker}) {
    for (int bit = 47; bit >= 0; --bit) bits.push_back((marker >> bit & 1) != 0);
  }
  Sample sample;
  sample.add_stream({text_spelling(bits), "plain", text_spelling(bits), text_spelling(bits)}, 9);
  ASSERT_EQ(markers_in(sample.packed).size(), 4 + 1 + 3 * 3);
  for (std::size_t chunk_size = 1; chunk_size <= sample.packed.size(); ++chunk_size) {
    ASSERT_EQ(text_in_chunks(sample.packed, chunk_size), sample.text()) << chunk_size;
  }
}

TEST(Bzip2Chunk, NeverTakesABlockHiddenInAnotherForText) {
  // The header leaves out any 16 of its bits that are all zero, so not every block can be hidden.
  std::string text;
  std::string packed;
  const auto hides_a_block = [&] {
    const auto markers = markers_in(packed, bzip2_block_marker);
    return markers.size() == 3 && Bzip2Block(file_holding(packed)).open(markers[1]);
  };
  for (int attempt = 0; !hides_a_block(); ++attempt) {
    ASSERT_LT(attempt, 256 * 16);
    const std::string hidden = bzip2_stream({std::string(1, static_cast<char>(attempt / 16))});
    std::vector<bool> bits(attempt % 16, true);
    for (std::size_t bit = 32; bits.size() < 256; ++bit) bits.push_back(bit_of(hidden, bit));
    text = text_spelling(bits);
    packed = bzip2_stream({text, "end"});
  }

  EXPECT_EQ(text_in_chunks(packed, packed.size()), text + "end");
  EXPECT_THROW(owned_text(file_holding(packed), 0, 10), Error);
  for (std::size_t chunk_size = 1; chunk_size < packed.size(); ++chunk_size) {
    EXPECT_EQ(text_in_chunks(packed, chunk_size).value_or(text + "end"), text + "end");
  }
}

TEST(Bzip2Chunk, FailsAtEveryCutOfAFileThatEndsInsideAStream) {
  const std::string first = bzip2_stream({"one\n", "two\n"});
  const std::string packed = first + bzip2_stream({}) + bzip2_stream({"three\n", "four\n"}, 1);
  for (std::size_t size = 1; size < packed.size(); ++size) {
    if (size == first.size() || size == first.size() + bzip2_stream({}).size()) continue;
    for (const std::size_t chunk_size : {1, 7, 30, 64, 1000}) {
      ASSERT_EQ(text_in_chunks(packed.substr(0, size), chunk_size), std::nullopt) << size;
    }
  }
}

TEST(Bzip2Chunk, AFlippedBitFailsOrLeavesTheTextAlone) {
  const std::string text = "one\ntwo\nthree\n";
  const std::string packed = bzip2_stream({"one\n", "two\n"}) + bzip2_stream({"three\n"});
  const auto markers = markers_in(packed);
  for (std::size_t bit = 0; bit < packed.size() * 8; ++bit) {
    std::string damaged = packed;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 0x80 >> bit % 8);
    const auto reaches = [&](std::uint64_t length) {
      return std::ranges::any_of(markers, [&](std::uint64_t at) { return bit - at < length; });
    };
    for (const std::size_t chunk_size : {1, 25, 1000}) {
      const bool must_fail = reaches(48 + 32);  // Each marker is followed by a CRC.
      const auto result = text_in_chunks(damaged, chunk_size);
      ASSERT_TRUE(!result || (result == text && !must_fail)) << bit << ", " << chunk_size;
    }
  }
}

TEST(Bzip2Chunk, FailsAtEveryCutIfAnyBlockIsMissing) {
  const std::string other = bzip2_stream({"zero\n", "nine\n"});
  const std::string stream = bzip2_stream({"one\n", "two\n", "three\n"});
  const auto markers = markers_in(stream);
  for (std::size_t lost = 0; lost < 3; ++lost) {
    std::string rest;
    for (std::size_t bit = 0, kept = 0; bit < markers.back() + 48 + 32; ++bit) {
      if (bit >= markers[lost] && bit < markers[lost + 1]) continue;
      if (kept % 8 == 0) rest += '\0';
      rest.back() = static_cast<char>(rest.back() | (bit_of(stream, bit) ? 0x80 : 0) >> kept++ % 8);
    }
    for (const std::string& packed : {rest, other + rest, rest + other}) {
      for (std::size_t chunk_size = 1; chunk_size <= packed.size(); ++chunk_size) {
        ASSERT_EQ(text_in_chunks(packed, chunk_size), std::nullopt) << lost << ", " << chunk_size;
      }
    }
  }
}

TEST(Bzip2Chunk, FailsOnOtherBytesBeforeOrAfterTheStreams) {
  const std::string stream = bzip2_stream({"text\n"});
  const std::string interrupted = stream + "junk" + stream;
  std::string markers = "BZh9";
  for (int i = 0; i < 1000; ++i) markers += "1AY&SY";
  const std::string padded_between = stream + '\0' + stream;
  for (const std::string& bytes :
       {std::string("plain text\n"), "x" + stream, padded_between, interrupted, stream + markers}) {
    for (const std::size_t chunk_size : {1, 20, 10'000}) {
      EXPECT_EQ(text_in_chunks(bytes, chunk_size), std::nullopt);
    }
  }
  EXPECT_THROW(owned_text(file_holding(markers), 1, markers.size()), Error);
  EXPECT_EQ(owned_text(file_holding(""), 0, 0), "");
}

}  // namespace
}  // namespace splitmr
