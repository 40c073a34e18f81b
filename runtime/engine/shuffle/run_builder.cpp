#include "engine/shuffle/run_builder.h"

#include <utility>

namespace splitmr {

void RunBuilder::collect(std::uint32_t partition, std::string_view key, std::string_view value) {
  if (buffer_.has_room(key, value)) [[likely]]
    return buffer_.add(partition, key, value);
  add_after_sealing(partition, key, value, 0);
}

void RunBuilder::collect_pack(std::uint32_t partition, std::string_view key, std::string_view pack,
                              std::uint64_t count) {
  if (buffer_.has_room(key, pack)) [[likely]]
    return buffer_.add(partition, key, pack, count);
  add_after_sealing(partition, key, pack, count);
}

// A record for which the buffer had to stretch leaves it at once.
void RunBuilder::add_after_sealing(std::uint32_t partition, std::string_view key,
                                   std::string_view value, std::uint64_t packed) {
  seal();
  const bool stretches = !buffer_.has_room(key, value);
  buffer_.add(partition, key, value, packed);
  if (stretches) seal();
}

void RunBuilder::start(std::uint64_t order, bool holds) {
  assert(held_.empty());
  if (holds) seal();
  buffer_.set_order(order);
  holds_ = holds;
}

void RunBuilder::seal() {
  if (buffer_.records() == 0 || (!holds_ && shuffle_.try_keep(buffer_))) return;
  Run run = shuffle_.seal(buffer_, worker_);
  if (holds_) {
    held_.push_back(std::move(run));
  } else {
    shuffle_.publish(std::move(run));
  }
}

void RunBuilder::keep() {
  if (!holds_) return;
  seal();
  holds_ = false;
  for (Run& run : std::exchange(held_, std::vector<Run>())) shuffle_.publish(std::move(run));
}

bool RunBuilder::take_back() {
  if (!std::exchange(holds_, false)) return false;
  buffer_.clear();
  for (Run& run : std::exchange(held_, std::vector<Run>())) shuffle_.release(std::move(run));
  return true;
}

}  // namespace splitmr
