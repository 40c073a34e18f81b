// The ordered queue alone.
#include "engine/commit/part_queue.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/commit/access.h"
#include "engine/threads/threads.h"
#include "scratch.h"

namespace splitmr {
namespace {

class Queue : public testing::Test {
 protected:
  PartQueue make(PartQueue::Options options) {
    const auto open = [this](std::uint64_t part) {
      const std::string path = scratch.path(name + std::to_string(part));
      return PartFile(create_file(path, path, O_EXCL), false);
    };
    return {std::move(options), open, {}};
  }

  static PartQueue::Text text(const std::string& bytes) { return {bytes, bytes.size()}; }

  Scratch scratch;
  std::string name = "part";
};

TEST_F(Queue, TakesLaterPiecesWithoutWaitingForEarlierOnes) {
  PartQueue queue = make({.memory = 1 << 20, .header = [] { return "head "; }, .parts = 2});
  queue.add({1, 3, 4, true, true}, text("d"), true);
  queue.add({0, 2, 3, false, true}, text("c"), true);
  queue.add({0, 1, 2, false, false}, text("b"), true);
  queue.add({0, 0, 1, true, false}, text("a"), true);
  EXPECT_EQ(scratch.read("part0"), "head abc");
  EXPECT_EQ(scratch.read("part1"), "head d");
}

TEST_F(Queue, CutsMembersByTheTextAloneInAnyMemory) {
  std::string all;
  for (int i = 0; i < 3000; ++i) all += std::to_string(i * i) + "\n";
  std::string expected;
  for (std::size_t at = 0; at < all.size(); at += 1000)
    expected += compress(Codec::gzip, {.text = all.substr(at, 1000), .is_last = true});

  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    name = std::to_string(seed) + "-";
    PartQueue queue =
        make({.codec = Codec::gzip, .member_bytes = 1000, .memory = random() % 9000, .parts = 1});
    const std::size_t size = 50 + random() % 3000;
    const std::uint64_t pieces = (all.size() + size - 1) / size;
    Threads(1 + random() % 8).for_each(pieces, [&](std::uint64_t i, unsigned /*worker*/) {
      const Piece piece{0, i, i + 1, i == 0, i + 1 == pieces};
      const std::string bytes = all.substr(i * size, size);
      queue.add(piece, text(bytes.substr(0, bytes.size() / 2)), false);
      queue.add(piece, text(bytes.substr(bytes.size() / 2)), true);
    });
    ASSERT_TRUE(scratch.read(name + "0") == expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace splitmr
