#include "engine/commit/parts.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>

namespace splitmr {

Parts::Parts(const Destination& destination, const Plan& inputs, Options options, Threads& threads)
    : destination_(destination),
      options_(std::move(options)),
      is_opened_(options_.count + 1),
      queue_(
          {.codec = destination.codec,
           .member_bytes =
               options_.member_bytes != 0 ? options_.member_bytes : member_bytes(destination.codec),
           .memory = options_.memory,
           .header =
               [&destination] {
                 return destination.header ? *destination.header : destination.format->header();
               },
           .omits_empty_parts = options_.omits_empty_parts && !destination.is_file,
           .parts = destination.joins_parts() ? std::min<std::uint64_t>(options_.count, 1)
                                              : options_.count},
          [this](std::uint64_t part) { return open(part); }, threads.stop()) {
  if (!destination.is_standard_output()) committer_.emplace(destination, inputs, threads);
}

std::string Parts::name_of(std::uint64_t part) const {
  return fmt::format("{}{:05}{}", options_.prefix, part, codec_suffix(destination_.codec));
}

Piece Parts::placed(Piece piece, bool is_first, bool is_last) const {
  return !destination_.joins_parts() ? piece
                                     : Piece{0, piece.place, piece.next_place, is_first, is_last};
}

PartFile Parts::open(std::uint64_t part) {
  if (!committer_) return {File::standard_output(), false};
  const std::lock_guard lock(mutex_);
  is_opened_[part] = true;
  return {committer_->create(name_of(part)), destination_.sync};
}

bool Parts::take_back(const Piece& piece) {
  const bool has_left_queue = queue_.take_back(piece);
  if (destination_.joins_parts()) return !has_left_queue;
  const std::lock_guard lock(mutex_);
  if (is_opened_[piece.part]) committer_->remove(name_of(piece.part));
  is_opened_[piece.part] = false;
  return true;
}

std::vector<std::string> Parts::commit() {
  std::vector<std::string> paths;
  if (!committer_) return paths;
  if (destination_.is_file) {
    if (!is_opened_[0]) open(0).close();
    committer_->commit_file(name_of(0));
    return {destination_.path};
  }
  for (std::uint64_t part = 0; part < options_.count; ++part) {
    if (is_opened_[part] || !(options_.omits_empty_parts || destination_.is_attempt))
      paths.push_back(name_of(part));
  }
  committer_->commit(paths);
  for (std::string& name : paths) name = join_path(destination_.path, name);
  return paths;
}

}  // namespace splitmr
