// Tests the sort of keys against std::stable_sort, on keys that share long starts.
#include "engine/shuffle/radix_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "engine/shuffle/stored_record.h"

namespace splitmr {
namespace {

void expect_stable_order(const std::vector<std::string>& keys) {
  std::string bytes;
  std::vector<std::size_t> offsets;
  for (const std::string& key : keys) {
    offsets.push_back(bytes.size());
    std::array<char, 10> length;
    // What follows a key looks like more of it, and must not count.
    bytes.append(length.data(), write_number(length.data(), key.size())).append(key + 'a');
  }
  bytes.append(stored_padding, 'a');
  const auto key_of = [](const SortEntry& entry) {
    const char* key = entry.record;
    const std::size_t length = read_number(key);
    return std::string_view(key, length);
  };
  std::vector<SortEntry> entries;
  for (const std::size_t offset : offsets) {
    SortEntry& entry = entries.emplace_back(SortEntry{0, &bytes[offset]});
    entry.prefix = key_prefix(key_of(entry).data(), key_of(entry).size());
  }
  std::vector<SortEntry> expected = entries;
  std::ranges::stable_sort(expected, {}, key_of);

  std::vector<SortEntry> scratch(entries.size());
  radix_sort(entries, scratch.data());
  const auto place = [&](const SortEntry& entry) { return entry.record - bytes.data(); };
  EXPECT_TRUE(std::ranges::equal(entries, expected, {}, place, place));
}

TEST(RadixSort, IsStableAndRightHoweverLongTheSharedStartsAre) {
  std::mt19937 random(7);
  const std::vector<std::string> ends = {"", "", "b", "A", std::string(1, '\0'), "\xff", "baab"};
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    const std::size_t shared = random() % 600;
    const std::size_t step = 1 + random() % (round % 2 == 0 ? 16 : 200);
    std::vector<std::string> keys(random() % 150);
    for (std::string& key : keys) {
      key =
          std::string(shared + step * (random() % keys.size()), 'a') + ends[random() % ends.size()];
    }
    expect_stable_order(keys);
    std::ranges::sort(keys, {}, &std::string::size);
    expect_stable_order(keys);
    std::ranges::reverse(keys);
    expect_stable_order(keys);
  }
}

}  // namespace
}  // namespace splitmr
