#include <fmt/core.h>
#include <splitmr/detail/job_traits.h>
#include <splitmr/printable.h>
#include <splitmr/task.h>

namespace splitmr {

std::string Task::name() const { return fmt::format("{} {}", is_map() ? "map" : "reduce", id); }

std::string Task::description() const {
  if (split.chunks.empty()) return name();
  const Chunk& at = chunk != nullptr ? *chunk : split.chunks.front();
  const std::string file = at.file->path == "-" ? "standard input" : printable(at.file->path);
  if (at.file->is_pipe) return fmt::format("{} ({})", name(), file);
  return fmt::format("{} ({}, bytes {} to {})", name(), file, with_commas(at.start),
                     with_commas(at.end()));
}

void Task::show(const StageRecord& record) {
  if (!observer->saw(*this, record)) shown_stages &= ~(1U << static_cast<int>(record.stage));
}

void Task::check_stop() const {
  if (stop.stop_requested()) throw Cancelled();
}

void detail::throw_bad_partition(std::int64_t partition, std::uint32_t reduces) {
  throw Error(fmt::format("the partitioner chose {}, but with {} it must choose from 0 to {}.",
                          partition, count_of(reduces, "reduce"), reduces - 1));
}

}  // namespace splitmr
