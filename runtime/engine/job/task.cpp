#include <fmt/format.h>
#include <splitmr/chunk_buffer.h>
#include <splitmr/detail/job_traits.h>
#include <splitmr/detail/key_hash.h>
#include <splitmr/printable.h>
#include <splitmr/task.h>

#include <random>

#include "engine/job/job_plan.h"

namespace splitmr {

namespace {

std::string key_as_shown(std::string_view text) {
  return text.size() > 200 ? excerpt_of(text) : printable(text);
}

}  // namespace

std::size_t Task::input() const {
  if (chunk != nullptr && chunk->file->input) return *chunk->file->input;
  throw Error::shareable(
      "Hadoop does not tell a map which INPUT it reads. Tell files apart by task().path().");
}

std::string Task::name() const {
  return fmt::format("{}{} {}", job != nullptr ? job->name(", ") : "", is_map() ? "map" : "reduce",
                     id);
}

std::string Task::description() const {
  if (split.chunks.empty()) return name();
  const Chunk& at = chunk != nullptr ? *chunk : split.chunks.front();
  const std::string file = input_name(at.file->path);
  if (at.file->is_pipe) return fmt::format("{} ({})", name(), file);
  return fmt::format("{} ({}, bytes {} to {})", name(), file, with_commas(at.start),
                     with_commas(at.end()));
}

void Task::blame_record(std::optional<std::uint64_t> offset, std::string_view text) {
  const std::string place = offset ? fmt::format("at offset {} of", *offset) : "from";
  culprit =
      fmt::format("\n  The record, {} {}, was: {}", place, input_name(path()), excerpt_of(text));
}

void Task::blame_key(std::string_view text) { culprit = "\n  The key was: " + key_as_shown(text); }

void Task::note_hot_key(std::string_view text, std::int64_t values) {
  hot_keys.add({key_as_shown(text), values, id});
}

void Task::show(const StageRecord& record) {
  if (!observer->saw(*this, record)) shown_stages &= ~(1U << static_cast<int>(record.stage));
}

void Task::check_stop() const {
  if (stop.stop_requested()) throw Cancelled();
}

void Task::reserve(std::size_t bytes) const {
  if (bytes > max_record) {
    throw Error::shareable(
        fmt::format("it emitted a record of {}, and the memory budget allows {}. {}",
                    byte_size(bytes), byte_size(max_record),
                    bytes <= largest_record(unlimited)
                        ? "Raise --memory."
                        : "No --memory allows more than 1 GiB, so emit it in pieces."));
  }
  wait_for_memory();
}

detail::HashSeeds detail::hash_seeds() {
  static const auto seeds = [] {
    std::random_device random;
    std::uniform_int_distribution<std::uint64_t> any;
    detail::HashSeeds made;
    for (std::uint64_t& seed : made) seed = any(random);
    return made;
  }();
  return seeds;
}

void detail::throw_bad_partition(std::int64_t partition, std::uint32_t reduces) {
  throw Error::shareable(
      fmt::format("the partitioner chose {}, but with {} it must choose from 0 to {}.", partition,
                  count_of(reduces, "reduce"), reduces - 1));
}

}  // namespace splitmr
