// Hadoop's words: runs of bytes other than space, tab, LF, CR and form feed.
//
//   for (std::string_view word : splitmr::words(text)) ...
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

namespace splitmr {

// A range for one pass, over a text of less than 4 GiB. It finds the edges of a few hundred words
// at a time with vector instructions, so that the caller's loop has no branch that depends on the
// text.
class Words {
 public:
  class Iterator {
   public:
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Words& words) : words_(&words) { refill(); }

    std::string_view operator*() const { return {base_ + edge_[0], edge_[1] - edge_[0]}; }
    bool operator==(std::default_sentinel_t /*end*/) const { return edge_ == last_; }
    Iterator& operator++() {
      edge_ += 2;
      if (edge_ == last_) refill();
      return *this;
    }
    void operator++(int) { ++*this; }

   private:
    void refill() {
      edge_ = words_->edges_.data();
      last_ = edge_ + (words_->has_ended() ? 0 : words_->find_edges());
      base_ = words_->base_;
    }

    Words* words_;
    const char* base_ = nullptr;
    const std::uint32_t* edge_ = nullptr;
    const std::uint32_t* last_ = nullptr;
  };

  explicit Words(std::string_view text) : rest_(text) {}

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  static constexpr std::size_t batch = 512;

  bool has_ended() const { return rest_.empty() && unfinished_ == nullptr; }
  // Fills edges_ with the starts and ends of the next words. Returns their number, or 0.
  std::size_t find_edges();

  std::string_view rest_;
  const char* unfinished_ = nullptr;  // the start of a word whose end is not found yet
  const char* base_ = nullptr;        // what edges_ count from
  std::array<std::uint32_t, batch + 80> edges_;
};

inline Words words(std::string_view text) { return Words(text); }

// The first `count` words, and empty ones if there are fewer: `auto [name, age] = fields<2>(line)`.
template <std::size_t count>
std::array<std::string_view, count> fields(std::string_view text) {
  std::array<std::string_view, count> found;
  std::size_t next = 0;
  for (const std::string_view word : words(text)) {
    if (next == count) break;
    found[next++] = word;
  }
  return found;
}

// The number that `word` spells, if all of it does.
template <class Number>
std::optional<Number> to_number(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end() ? std::optional(number) : std::nullopt;
}

}  // namespace splitmr
