// Hadoop's classic combiner: one map's output is sorted in a buffer of its own, and the job's
// combine function is run on each partition of that before anything is shuffled.
#pragma once

#include <splitmr/detail/program.h>

#include "engine/shuffle/sort_buffer.h"

namespace splitmr {

class Combiner final : public Collector {
 public:
  Combiner(const Program& program, Task& task, Collector& shuffle, std::size_t memory)
      : program_(program),
        task_(task),
        shuffle_(shuffle),
        memory_(memory),
        buffer_(memory, partition_bytes_for(task.reduces)) {}

  void collect(std::uint32_t partition, std::string_view key, std::string_view value) override {
    collect_pack(partition, key, value, 0);
  }
  void collect_pack(std::uint32_t partition, std::string_view key, std::string_view pack,
                    std::uint64_t count) override;

  // Called between a Grouper's deliveries, whose order is random, so that none is cut in two.
  void flush_if_half_full();
  // Combines what is buffered. This is done at the end of each slice, so that values that are not
  // neighbours in the input are never combined.
  void flush();
  void discard() { buffer_.clear(); }

 private:
  const Program& program_;
  Task& task_;
  Collector& shuffle_;
  std::size_t memory_;
  SortBuffer buffer_;
};

}  // namespace splitmr
