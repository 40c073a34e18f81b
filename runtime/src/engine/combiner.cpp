#include "engine/combiner.h"

namespace splitmr {
namespace {

class BufferRecords final : public SortedRecords {
 public:
  explicit BufferRecords(SortBuffer& buffer) : buffer_(buffer), entries_(buffer.sort()) {}

  const Shuffled* next() override {
    if (entries_.empty()) return nullptr;
    const StoredRecord stored = buffer_.record(entries_.front());
    entries_ = entries_.subspan(1);
    record_ = {stored.key.substr(buffer_.partition_bytes()), stored.value};
    return &record_;
  }

 private:
  const SortBuffer& buffer_;
  std::span<const SortEntry> entries_;
  Shuffled record_;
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

void Combiner::collect(std::uint32_t partition, std::string_view key, std::string_view value) {
  if (!buffer_.has_room(key, value)) flush();
  buffer_.add(partition, key, 0, value);
}

void Combiner::flush() {
  if (buffer_.records() == 0) return;
  task_.counters[Counter::combine_input_records] += buffer_.records();
  BufferRecords records(buffer_);
  CountingCollector out(shuffle_, task_.counters[Counter::combine_output_records]);
  program_.combine(task_, records, out);
  buffer_.clear();
}

}  // namespace splitmr
