// One thread's input to the shuffle: it fills a SortBuffer, and passes on each full one.
#pragma once

#include "engine/shuffle/shuffle.h"

namespace splitmr {

// Where map tasks put their records.
class MapSink : public Collector {
 public:
  // Whether it sorts the records, so that the order in which keys come cannot be seen.
  virtual bool sorts() const { return true; }
  // Starts a slice at `place` in input order. If `is_tentative`, as when its task may be retried,
  // its records stay out of the shuffle until keep() or take_back().
  virtual void start(std::uint64_t /*place*/, bool /*is_tentative*/) {}
  virtual void keep() {}
  // Discards the slice's records. Returns false if they have been passed on.
  virtual bool take_back() { return false; }
};

class RunBuilder final : public MapSink {
 public:
  RunBuilder(Shuffle& shuffle, unsigned worker)
      : shuffle_(shuffle),
        worker_(worker),
        buffer_(shuffle.sizes().sort_buffer, shuffle.partition_bytes(), shuffle.span_bytes()) {}

  void collect(std::uint32_t partition, std::string_view key, std::string_view value) override;
  void collect_pack(std::uint32_t partition, std::string_view key, std::string_view pack,
                    std::uint64_t count) override;

  void start(std::uint64_t place, bool is_tentative) override;
  void keep() override;
  bool take_back() override;

  // Gives the shuffle what is buffered. Call after the last record.
  void seal();

 private:
  void add_after_sealing(std::uint32_t partition, std::string_view key, std::string_view value,
                         std::uint64_t packed);

  Shuffle& shuffle_;
  unsigned worker_;
  SortBuffer buffer_;
  bool is_tentative_ = false;
  std::vector<Run> tentative_runs_;
};

}  // namespace splitmr
