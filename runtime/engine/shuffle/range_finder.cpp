#include "engine/shuffle/range_finder.h"

namespace splitmr {

RangeFinder::RangeFinder(const std::vector<std::string>& cuts) {
  for (const std::string& cut : cuts) bytes_ += cut;
  bytes_.append(stored_padding, '\0');
  for (const char* next = bytes_.data(); const std::string& cut : cuts) {
    cuts_.emplace_back(next, cut.size());
    next += cut.size();
  }
  add_node(0, cuts_.size(), 0);
}

std::uint32_t RangeFinder::add_node(std::uint32_t first, std::uint32_t last, std::size_t known) {
  const auto index = static_cast<std::uint32_t>(nodes_.size());
  nodes_.emplace_back();
  Node node{.known = known};
  if (first < last)
    node.shared = cuts_[first].substr(0, common_length(cuts_[first], cuts_[last - 1], known));
  const std::size_t depth = node.shared.size();
  const auto prefix_of = [&](std::uint32_t cut) {
    return key_prefix(cuts_[cut].data() + depth, cuts_[cut].size() - depth);
  };
  for (std::uint32_t start = first, end = first; start < last; start = end) {
    const std::uint64_t prefix = prefix_of(start);
    while (end < last && prefix_of(end) == prefix) ++end;
    node.prefixes.push_back(prefix);
    node.first_cuts.push_back(start);
    node.children.push_back(prefix_is_whole_key(prefix) ? 0 : add_node(start, end, depth + 7));
  }
  node.first_cuts.push_back(last);
  node.prefixes.resize(std::bit_ceil(node.prefixes.size() + 1), ~std::uint64_t{0});
  nodes_[index] = std::move(node);
  return index;
}

}  // namespace splitmr
