#include "engine/map/combiner.h"

namespace splitmr {
namespace {

// A sorted buffer, one partition at a time.
class BufferRecords final : public SortedRecords {
 public:
  explicit BufferRecords(SortBuffer& buffer)
      : buffer_(buffer), entries_(buffer.sort()), unpacker_(buffer.partition_bytes()) {}

  // Passes over what is left of the present partition.
  bool next_partition() {
    while (partition_ && next() != nullptr) continue;
    if (entries_.empty()) return false;
    partition_ = read_stored(entries_.front().record).key.substr(0, buffer_.partition_bytes());
    return true;
  }

  Shuffled* next() override {
    return unpacker_.next([&]() -> const StoredRecord* {
      if (entries_.empty()) return nullptr;
      if (entries_.size() > 16) __builtin_prefetch(entries_[16].record);
      stored_ = read_stored(entries_.front().record);
      if (!stored_.key.starts_with(*partition_)) return nullptr;
      entries_ = entries_.subspan(1);
      return &stored_;
    });
  }

 private:
  const SortBuffer& buffer_;
  std::span<const SortEntry> entries_;
  std::optional<std::string_view> partition_;
  StoredRecord stored_;
  Unpacker unpacker_;
};

struct CountingCollector final : Collector {
  CountingCollector(Collector& to, std::int64_t& counter) : next(to), count(counter) {}

  void collect(std::uint32_t partition, std::string_view key, std::string_view value) override {
    ++count;
    next.collect(partition, key, value);
  }

  Collector& next;
  std::int64_t& count;
};

}  // namespace

void Combiner::collect_pack(std::uint32_t partition, std::string_view key, std::string_view pack,
                            std::uint64_t count) {
  if (!buffer_.fits(key, pack)) flush();
  buffer_.add(partition, key, pack, count);
}

void Combiner::flush_if_half_full() {
  if (buffer_.bytes() + 2 * sizeof(SortEntry) * buffer_.records() > memory_ / 2) flush();
}

void Combiner::flush() {
  if (buffer_.records() == 0) return;
  task_.counters[Counter::combine_input_records] += buffer_.values();
  BufferRecords records(buffer_);
  CountingCollector out(shuffle_, task_.counters[Counter::combine_output_records]);
  while (records.next_partition()) program_.combine(task_, records, out);
  buffer_.clear();
}

}  // namespace splitmr
