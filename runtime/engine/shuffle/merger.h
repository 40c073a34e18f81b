// Merge: many sorted segments read as one, through a tournament of losers. Each inner node keeps
// the loser of its match, so the winner's next record replays only the matches on its own path.
#pragma once

#include <span>
#include <stop_token>

#include "engine/shuffle/run.h"

namespace splitmr {

// Equal keys are ordered by place, then by the position of their segment.
class Merger final : public SortedRecords {
 public:
  // Segments on disk share `memory`. next() leaves out each key's first `partition_bytes`.
  Merger(std::span<const RunSegment> segments, std::size_t memory, std::size_t partition_bytes,
         std::stop_token stop);

  Shuffled* next() override;
  // The same, but as it is stored.
  const StoredRecord* next_stored();

  // For each segment, the offset of its first record that is not before the latest one given.
  std::vector<std::uint64_t> offsets() const;

 private:
  struct Player {
    std::uint64_t prefix;  // all ones once its cursor has ended
    std::size_t cursor;
  };

  Player advance(std::size_t cursor);
  bool wins_tie(const Player& a, const Player& b) const;
  bool beats(const Player& a, const Player& b) const {
    return a.prefix != b.prefix ? a.prefix < b.prefix : wins_tie(a, b);
  }
  Player play(std::size_t node);

  Pages buffers_;
  std::vector<RunCursor> cursors_;
  std::vector<Player> losers_;  // the children of node n are 2n and 2n + 1
  Player winner_{};
  Unpacker unpacker_;
  std::stop_token stop_;
  std::uint64_t given_ = 0;
};

}  // namespace splitmr
