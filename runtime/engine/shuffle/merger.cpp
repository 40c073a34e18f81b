#include "engine/shuffle/merger.h"

#include <splitmr/error.h>

namespace splitmr {
namespace {

constexpr std::uint64_t ended = ~std::uint64_t{0};

std::size_t buffer_size(const RunSegment& segment, std::size_t share) {
  if (segment.run->file == nullptr) return 0;
  const std::size_t whole = segment.end - segment.begin + stored_padding;
  return std::min(whole, std::max(share, RunCursor::buffer_needed(*segment.run)));
}

}  // namespace

Merger::Merger(std::span<const RunSegment> segments, std::size_t memory,
               std::size_t partition_bytes, std::stop_token stop)
    : losers_(segments.size()), unpacker_(partition_bytes), stop_(std::move(stop)) {
  const std::size_t share = std::min<std::size_t>(memory / (segments.size() + 1), 64 << 10);
  std::size_t total = 0;
  for (const RunSegment& segment : segments) total += buffer_size(segment, share);
  buffers_.resize(total);

  char* buffer = buffers_.data();
  cursors_.reserve(segments.size());
  for (const RunSegment& segment : segments) {
    cursors_.emplace_back(segment, std::span(buffer, buffer_size(segment, share)));
    buffer += buffer_size(segment, share);
  }
  winner_ = cursors_.empty() ? Player{ended, 0} : play(1);
}

[[gnu::always_inline]] inline Merger::Player Merger::advance(std::size_t cursor) {
  if (!cursors_[cursor].advance()) return {ended, cursor};
  const std::string_view key = cursors_[cursor].record().key;
  return {key_prefix(key.data(), key.size()), cursor};
}

Merger::Player Merger::play(std::size_t node) {
  if (node >= cursors_.size()) return advance(node - cursors_.size());
  Player winner = play(2 * node);
  losers_[node] = play(2 * node + 1);
  if (beats(losers_[node], winner)) std::swap(losers_[node], winner);
  return winner;
}

inline bool Merger::wins_tie(const Player& a, const Player& b) const {
  const StoredRecord& x = cursors_[a.cursor].record();
  const StoredRecord& y = cursors_[b.cursor].record();
  const std::size_t common = common_length(x.key, y.key, 7);
  if (common < x.key.size() && common < y.key.size()) {
    return static_cast<std::uint8_t>(x.key[common]) < static_cast<std::uint8_t>(y.key[common]);
  }
  if (x.key.size() != y.key.size()) return x.key.size() < y.key.size();
  return x.place != y.place ? x.place < y.place : a.cursor < b.cursor;
}

const StoredRecord* Merger::next_stored() {
  if (winner_.prefix == ended) return nullptr;
  if (given_++ > 0) {
    if (given_ % 4096 == 0 && stop_.stop_requested()) throw Cancelled();
    Player player = advance(winner_.cursor);
    for (std::size_t node = (player.cursor + losers_.size()) / 2; node > 0; node /= 2) {
      // Who wins cannot be predicted, so the two are swapped with a mask and not a branch.
      Player& other = losers_[node];
      const std::uint64_t swaps = -static_cast<std::uint64_t>(beats(other, player));
      const std::uint64_t prefixes = (other.prefix ^ player.prefix) & swaps;
      const std::size_t cursors = (other.cursor ^ player.cursor) & swaps;
      other = {other.prefix ^ prefixes, other.cursor ^ cursors};
      player = {player.prefix ^ prefixes, player.cursor ^ cursors};
    }
    winner_ = player;
    if (winner_.prefix == ended) return nullptr;
  }
  return &cursors_[winner_.cursor].record();
}

Shuffled* Merger::next() {
  return unpacker_.next([this] { return next_stored(); });
}

std::vector<std::uint64_t> Merger::offsets() const {
  std::vector<std::uint64_t> offsets;
  offsets.reserve(cursors_.size());
  for (const RunCursor& cursor : cursors_) offsets.push_back(cursor.offset());
  return offsets;
}

}  // namespace splitmr
