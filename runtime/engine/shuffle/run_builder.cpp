#include "engine/shuffle/run_builder.h"

#include <utility>

namespace splitmr {

void RunBuilder::collect(std::uint32_t partition, std::string_view key, std::string_view value) {
  if (buffer_.fits(key, value)) [[likely]]
    return buffer_.add(partition, key, value);
  add_after_sealing(partition, key, value, 0);
}

void RunBuilder::collect_pack(std::uint32_t partition, std::string_view key, std::string_view pack,
                              std::uint64_t count) {
  if (buffer_.fits(key, pack)) [[likely]]
    return buffer_.add(partition, key, pack, count);
  add_after_sealing(partition, key, pack, count);
}

// A record larger than the buffer is sealed at once, so that its memory is not held.
void RunBuilder::add_after_sealing(std::uint32_t partition, std::string_view key,
                                   std::string_view value, std::uint64_t packed) {
  seal();
  const bool is_oversized = !buffer_.fits(key, value);
  buffer_.add(partition, key, value, packed);
  if (is_oversized) seal();
}

void RunBuilder::start(std::uint64_t place, bool is_tentative) {
  assert(tentative_runs_.empty());
  if (is_tentative) seal();
  buffer_.set_place(place);
  is_tentative_ = is_tentative;
}

void RunBuilder::seal() {
  if (buffer_.records() == 0 || (!is_tentative_ && shuffle_.try_keep(buffer_))) return;
  Run run = shuffle_.seal(buffer_, worker_);
  if (is_tentative_) {
    tentative_runs_.push_back(std::move(run));
  } else {
    shuffle_.publish(std::move(run));
  }
}

void RunBuilder::keep() {
  if (!is_tentative_) return;
  seal();
  is_tentative_ = false;
  for (Run& run : std::exchange(tentative_runs_, std::vector<Run>()))
    shuffle_.publish(std::move(run));
}

bool RunBuilder::take_back() {
  if (!std::exchange(is_tentative_, false)) return false;
  buffer_.clear();
  for (Run& run : std::exchange(tentative_runs_, std::vector<Run>()))
    shuffle_.release(std::move(run));
  return true;
}

}  // namespace splitmr
