// Which range a key belongs to, given the keys at which the ranges are cut.
//
// Comparing whole keys would be slow, and so would comparing their first bytes alone if the keys
// are URLs or timestamps. So this is a tree. Each node passes over the bytes that its cuts share,
// and searches their next seven as integers. Cuts that tie on those form a child.
#pragma once

#include <string>
#include <vector>

#include "engine/shuffle/stored_record.h"

namespace splitmr {

class RangeFinder {
 public:
  // `cuts` are sorted and distinct.
  explicit RangeFinder(const std::vector<std::string>& cuts);

  // How many cuts are not greater than `key`, which must be followed by stored_padding bytes.
  [[gnu::always_inline]] std::size_t find(std::string_view key) const {
    for (const Node* node = nodes_.data();;) {
      const std::size_t depth = node->shared.size();
      if (depth > node->known && common_length(key, node->shared, node->known) < depth)
        return key < node->shared ? node->first_cuts.front() : node->first_cuts.back();
      const std::uint64_t prefix = key_prefix(key.data() + depth, key.size() - depth);
      // A binary search with no branch, for the first that is not less.
      const std::uint64_t* found = node->prefixes.data();
      for (std::size_t step = node->prefixes.size() / 2; step > 0; step /= 2)
        found += step & -std::size_t{found[step - 1] < prefix};
      const std::size_t index = found - node->prefixes.data();
      if (*found != prefix) return node->first_cuts[index];
      if (prefix_is_whole_key(prefix)) return node->first_cuts[index + 1];
      node = &nodes_[node->children[index]];
    }
  }

 private:
  struct Node {
    std::string_view shared;                // by all its cuts
    std::size_t known = 0;                  // how much of that a key has matched on its way here
    std::vector<std::uint64_t> prefixes;    // distinct, then all ones up to a power of two
    std::vector<std::uint32_t> first_cuts;  // of each prefix, and then the end of the last
    std::vector<std::uint32_t> children;    // for each prefix that is not a whole key
  };

  std::uint32_t add_node(std::uint32_t first, std::uint32_t last, std::size_t known);

  std::string bytes_;  // the cuts, with padding
  std::vector<std::string_view> cuts_;
  std::vector<Node> nodes_;
};

}  // namespace splitmr
