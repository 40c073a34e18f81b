// A set of words that can be emptied at once, for the words that one document has had so far.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

class WordSet {
 public:
  bool contains(std::string_view word) const { return is_used(slots_[find(word, hash_of(word))]); }

  // Returns false if it was there already.
  bool insert(std::string_view word) {
    const std::uint32_t hash = hash_of(word);
    Slot& slot = slots_[find(word, hash)];
    if (is_used(slot)) return false;
    slot = {cleared_ + text_.size(), static_cast<std::uint32_t>(word.size()), hash};
    text_ += word;
    if (2 * ++size_ > slots_.size()) grow();
    return true;
  }

  // Inserts them all. Returns the front of `words`, to which it moves those that were new.
  std::span<std::string_view> insert_new(std::span<std::string_view> words) {
    std::size_t count = 0;
    for (const std::string_view word : words) {
      if (insert(word)) words[count++] = word;
    }
    return words.first(count);
  }

  void clear() {
    if (memory() > 4 << 20) *this = WordSet();  // One large document must not keep its memory.
    cleared_ += text_.size() + 1;
    text_.clear();
    size_ = 0;
  }

  std::size_t memory() const { return text_.size() + slots_.size() * sizeof(Slot); }

 private:
  // Positions count all the text that was ever inserted. So clear() need not visit the slots: one
  // whose position is before `cleared_` is free.
  struct Slot {
    std::uint64_t position = 0;
    std::uint32_t length = 0;
    std::uint32_t hash = 0;
  };

  static std::uint32_t hash_of(std::string_view word) {
    return std::hash<std::string_view>()(word);
  }
  bool is_used(const Slot& slot) const { return slot.position >= cleared_; }
  std::string_view word_in(const Slot& slot) const {
    return {text_.data() + (slot.position - cleared_), slot.length};
  }

  // The slot that holds `word`, or else the free one in which it belongs.
  std::size_t find(std::string_view word, std::uint32_t hash) const {
    for (std::size_t i = hash;; ++i) {
      const Slot& slot = slots_[i &= slots_.size() - 1];
      if (!is_used(slot) || (slot.hash == hash && word_in(slot) == word)) return i;
    }
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (is_used(slot)) slots_[find(word_in(slot), slot.hash)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::string text_;
  std::uint64_t cleared_ = 1;
  std::size_t size_ = 0;
};
