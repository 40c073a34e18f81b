#include "frontend/spark/blocks.h"

#include <algorithm>
#include <random>
#include <utility>

#include "engine/shuffle/merger.h"

namespace splitmr::spark {
namespace {

// Java's collector treats an array of half a megabyte as a special case, and a slow one.
constexpr std::uint64_t block_bytes = 256 << 10;

struct Label {
  std::uint32_t partition = 0;  // Task.java reads this.
  std::uint32_t map = 0;
  std::uint64_t serial = 0;  // among that map's blocks for that partition
  RunShape run;

  friend auto fields_of(Label& l) {
    return std::tie(l.partition, l.map, l.serial, l.run.size, l.run.records, l.run.largest_record);
  }
};

std::string_view bytes_of(const Run& run, std::uint64_t offset, std::span<char> buffer) {
  if (run.file == nullptr) return {run.memory.data() + offset, buffer.size()};
  read_spilled(run, offset, buffer);
  return {buffer.data(), buffer.size()};
}

}  // namespace

void send_blocks(const Shuffle& shuffle, std::uint32_t reduces,
                 const std::vector<std::string>& cuts, Link& link) {
  const std::vector<Run>& runs = shuffle.runs();
  std::vector<RunPosition> sent(runs.size());
  std::vector<char> buffer(block_bytes);
  Pages scratch;
  for (std::uint32_t partition = 0; partition < reduces; ++partition) {
    std::string next_key(shuffle.partition_bytes(), '\0');
    write_partition(next_key.data(), partition + 1, next_key.size());
    if (partition < cuts.size()) next_key = cuts[partition];

    Label label{partition, link.attempt.value().partition};
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Run& run = runs[i];
      const RunPosition end = partition + 1 < reduces ? lower_bound(run, next_key, scratch)
                                                      : RunPosition{run.size, run.records};
      const RunPosition begin = std::exchange(sent[i], end);
      label.run = {end.offset - begin.offset, end.rank - begin.rank,
                   largest_record_in({&run, begin.offset, end.offset})};
      for (std::uint64_t at = begin.offset; at < end.offset; at += block_bytes, ++label.serial) {
        const auto block = std::span(buffer).first(std::min(block_bytes, end.offset - at));
        link.send(Message::of("block", label, bytes_of(run, at, block)));
      }
    }
  }
}

// Maps come in any order. But each one's blocks come together and as they were sent, which keeps
// equal keys in input order. Spark does not promise that, so it is checked.
void receive_blocks(Shuffle& shuffle, Link& link) {
  Message block;
  Label label;
  const auto receive = [&](bool may_start_run) {
    block = link.receive();
    const bool is_end = block.take() == "end";
    const Label last = std::exchange(label, is_end ? Label() : block.take<Label>());
    const bool follows = !is_end && label.map == last.map && label.serial == last.serial + 1;
    const bool starts_map = may_start_run && label.serial == 0;
    if (!follows && !starts_map)
      throw Error(
          "Spark's shuffle has lost or reordered blocks. Use its own spark.shuffle.manager.");
    return !is_end;
  };
  while (receive(true)) {
    shuffle.receive(RunShape(label.run), [&] {
      if (!block.has_more()) receive(false);
      return block.take();
    });
  }
}

std::vector<Amount> sample_keys(const Shuffle& shuffle, const Program& program, std::uint64_t count,
                                std::uint64_t weight, std::uint64_t seed) {
  std::uint64_t records = 0;
  for (const Run& run : shuffle.runs()) records += run.records;
  const std::uint64_t stride = records / count + 1;
  // If every map started at the same rank, their samples would bunch.
  std::uint64_t rank = std::mt19937_64(seed)() % stride;

  std::vector<Amount> samples;
  Merger merger(segments_of(shuffle.runs()), shuffle.sizes().merge_buffers, 0,
                shuffle.threads().stop());
  while (const StoredRecord* record = merger.next_stored()) {
    if (rank++ % stride != 0) continue;
    samples.push_back(
        {std::string(program.group_of(record->key).substr(0, IndexEntry::longest_key)),
         static_cast<std::int64_t>(stride * weight)});
  }
  return samples;
}

std::vector<std::string> choose_cuts(std::vector<Amount> samples, std::uint32_t reduces) {
  std::ranges::sort(samples, {}, &Amount::first);
  double total = 0;
  for (const auto& [key, weight] : samples) total += static_cast<double>(weight);
  std::vector<std::string> cuts;
  double passed = 0;
  for (const auto& [key, weight] : samples) {
    passed += static_cast<double>(weight);
    while (cuts.size() + 1 < reduces &&
           passed * reduces > total * static_cast<double>(cuts.size() + 1))
      cuts.push_back(key);
  }
  cuts.resize(reduces - 1);  // With no samples, any key will do.
  return cuts;
}

}  // namespace splitmr::spark
