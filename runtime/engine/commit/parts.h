// A job's parts: their names, their way through the queue, and their commit. Standard output and
// -o FILE are one long part.
#pragma once

#include "engine/commit/committer.h"
#include "engine/commit/part_queue.h"

namespace splitmr {

class Parts {
 public:
  struct Options {
    std::string prefix;  // "part-r-"
    std::uint64_t count = 0;
    bool omits_empty_parts = false;
    std::size_t memory = 0;
    std::size_t member_bytes = 0;  // 0: the codec's own
  };

  // `inputs` may not be replaced. If this is destroyed before commit(), nothing is left.
  Parts(const Destination& destination, const Plan& inputs, Options options, Threads& threads);

  // The piece as the queue is to know it. `is_first` and `is_last` are among all of the job's.
  Piece placed(Piece piece, bool is_first, bool is_last) const;
  std::shared_ptr<const OutputFormat> format() const { return destination_.format; }
  PartQueue& queue() { return queue_; }
  // For a piece that is all of its task's output. Returns false if some of it has been printed.
  bool take_back(const Piece& piece);

  // Returns the paths of the parts.
  std::vector<std::string> commit();

  // Null unless the output is a folder.
  Committer* committer() { return destination_.joins_parts() ? nullptr : &*committer_; }

 private:
  std::string name_of(std::uint64_t part) const;
  PartFile open(std::uint64_t part);

  const Destination& destination_;
  Options options_;
  std::optional<Committer> committer_;
  std::mutex mutex_;
  std::vector<bool> is_opened_;
  PartQueue queue_;
};

}  // namespace splitmr
