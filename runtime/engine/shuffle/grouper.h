// Gathers each key's values by hash before they are sorted, so that the shuffle sorts and merges
// one pack of them where it would have had many records. A value that repeats is only counted. The
// textbook word count gains most (bench/).
#pragma once

#include <splitmr/detail/shuffled.h>

#include <functional>
#include <string>
#include <vector>

#include "engine/shuffle/group_table.h"

namespace splitmr {

// Some values of one key. The latest is here, and the rest are a list that runs backwards.
struct ValueChain {
  std::uint32_t value = 0;  // where it is in the Grouper's text
  std::uint32_t repeats = 0;
  std::uint32_t earlier = 0;  // a link's number from 1, or 0
  std::uint32_t partition = 0;
};

class Grouper final : public Collector, private GroupSink<ValueChain> {
 public:
  // `on_empty` is called after each flush to `next`. The order of the keys in a flush depends on
  // the random hash seeds, but which keys it holds does not. A key longer than `longest_key`
  // is not grouped.
  Grouper(std::size_t memory, std::size_t longest_key, Collector& next,
          std::function<void()> on_empty);

  void collect(std::uint32_t partition, std::string_view key, std::string_view value) override;
  void flush();
  // Starts grouping again, if it was paused because keys were not repeating.
  void retry_grouping() { to_pass_ = 0; }

 private:
  struct Link {
    std::vector<ValueChain>* links;

    ValueChain operator()(ValueChain chain, const ValueChain& next) const {
      if (chain.value == next.value) {
        ++chain.repeats;
        return chain;
      }
      links->push_back(chain);
      return {next.value, 0, static_cast<std::uint32_t>(links->size()), chain.partition};
    }
  };

  void group(std::uint32_t partition, std::string_view key, std::string_view value);
  std::string_view value_at(std::uint32_t place) const;
  void take(std::string_view key, const ValueChain& chain) override;
  void pause() override { on_empty_(); }

  Collector& next_;
  std::function<void()> on_empty_;
  std::size_t longest_key_;
  std::size_t most_values_;
  std::size_t most_links_;
  std::string values_;  // each after its length; neighbours that are equal are stored once
  std::uint32_t latest_ = 0;
  std::size_t latest_length_ = SIZE_MAX;
  std::vector<ValueChain> links_;
  GroupTable<ValueChain, Link> table_;

  std::uint64_t records_ = 0;  // since the last flush
  std::uint64_t groups_ = 0;
  std::uint64_t to_pass_ = 0;  // records that go straight on, since keys have hardly repeated
  std::vector<const ValueChain*> in_order_;
  std::string pack_;
};

}  // namespace splitmr
