// The Grouper's hash table. It folds each value into its key's total. Unlike the front table of a
// job's fold it evicts no key until it is full, so a key's values are folded in their order.
//
// The table may be larger than the cache, so add() only hashes, prefetches and queues; by the time
// the queue is drained, its slots have arrived. Keys of up to 16 bytes live in the slot and compare
// as two integers. Longer ones live in an arena.
#pragma once

#include <splitmr/detail/key_hash.h>
#include <splitmr/pages.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace splitmr {

// Where a table's totals go when it is full or flushed.
template <class Value>
class GroupSink {
 public:
  virtual ~GroupSink() = default;
  virtual void take(std::string_view key, const Value& total) = 0;
  // Called once the table is empty.
  virtual void pause() {}
};

template <class Value, class Fold>
class GroupTable {
 public:
  // When `memory` is used up, every total goes to `sink`, and the table starts again.
  GroupTable(std::size_t memory, GroupSink<Value>& sink, Fold fold = {})
      : fold_(fold),
        sink_(sink),
        max_slots_(std::bit_floor(std::max<std::size_t>(memory * 3 / 4 / sizeof(Slot), 4))),
        arena_size_(memory - std::min(memory, max_slots_ * sizeof(Slot))) {
    resize(first_capacity);
  }

  [[gnu::always_inline]] void add(std::string_view key, Value value) {
    if (key.size() > inline_size) [[unlikely]] {
      add_long(key, value);
      return;
    }
    Pair text;
    if (!key.empty() && can_load(key.data(), inline_size)) [[likely]] {
      const Pair mask = load(&ones_then_zeros[inline_size - key.size()]);
      text = load(key.data());
      text = {text.head & mask.head, text.tail & mask.tail};
    } else {
      text = load_carefully(key);
    }
    queue_short({text, make_tag(mix(text, key.size()), key.size()), value});
  }

  // Gives every total to the sink.
  void flush() {
    drain_short();
    drain_long();
    const bool was_sparse = used_ < capacity_ / 16;
    flush_to_sink();
    // Under --classic each task flushes, and a tiny one must not pay for a large one's table.
    if (was_sparse && capacity_ > first_capacity) resize(first_capacity);
  }

 private:
  static constexpr std::size_t inline_size = 16;
  static constexpr std::size_t first_capacity = 1 << 10;
  static constexpr std::size_t max_staged_key = 1 << 10;
  static constexpr std::array<signed char, 2 * inline_size> ones_then_zeros = {
      -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

  struct Pair {
    std::uint64_t head;
    std::uint64_t tail;
  };

  struct Slot {
    Pair text;          // a short key, padded with zeros; or a long one's offset, in `head`
    std::uint64_t tag;  // the length plus one, above 32 bits of hash; 0 if the slot is empty
    Value value;

    std::size_t length() const { return (tag >> 32) - 1; }
  };

  static Pair load(const void* bytes) {
    Pair pair;
    std::memcpy(&pair.head, bytes, 8);
    std::memcpy(&pair.tail, static_cast<const char*>(bytes) + 8, 8);
    return pair;
  }

  [[gnu::noinline]] static Pair load_carefully(std::string_view key) {
    std::array<char, inline_size> padded{};
    std::copy(key.begin(), key.end(), padded.data());
    return load(padded.data());
  }

  std::uint64_t mix(Pair text, std::uint64_t length) const {
    return detail::mixed(text.head ^ seeds_[0], (text.tail ^ seeds_[1]) + length);
  }

  static std::uint64_t make_tag(std::uint64_t hash, std::size_t length) {
    return (length + 1) << 32 | static_cast<std::uint32_t>(hash);
  }

  std::size_t home(std::uint64_t tag) const { return static_cast<std::uint32_t>(tag) >> shift_; }

  // Folds `queued` into the slot that `is_same` accepts. Else returns the empty slot for it.
  template <class IsSame>
  [[gnu::always_inline]] Slot* fold_or_find_slot(const Slot& queued, IsSame is_same) {
    for (std::size_t i = home(queued.tag);; i = (i + 1) & last_slot_) {
      Slot& slot = slots_[i];
      if (is_same(slot)) [[likely]] {
        slot.value = fold_(slot.value, queued.value);
        return nullptr;
      }
      if (slot.tag == 0) return &slot;
    }
  }

  static bool is_same_short(const Slot& a, const Slot& b) {
    return ((a.text.head ^ b.text.head) | (a.text.tail ^ b.text.tail) | (a.tag ^ b.tag)) == 0;
  }

  [[gnu::always_inline]] void queue_short(const Slot& queued) {
    __builtin_prefetch(slots_ + home(queued.tag));
    const std::size_t count = short_count_++;
    short_queue_[count] = queued;
    if (count + 1 == short_queue_.size()) drain_short();
  }

  // A key that is not in its home slot is put off while the slots after that are fetched.
  [[gnu::noinline]] void drain_short() {
    Slot* const slots = slots_;
    const std::size_t last_slot = last_slot_;
    const int shift = shift_;
    Slot* put_off = short_queue_.data();
    // What the table holds when it fills must not depend on the seeds, so then none goes first.
    const bool may_fill = capacity_ < 4 * short_queue_.size() ||
                          (capacity_ == max_slots_ && used_ + short_count_ >= limit_);
    if (may_fill) put_off += std::exchange(short_count_, 0);
    for (const Slot& queued : std::span(short_queue_).first(std::exchange(short_count_, 0))) {
      const std::size_t at = static_cast<std::uint32_t>(queued.tag) >> shift;
      Slot& slot = slots[at];
      if (is_same_short(slot, queued)) [[likely]] {
        slot.value = fold_(slot.value, queued.value);
      } else {
        __builtin_prefetch(&slots[(at + 2) & last_slot]);
        __builtin_prefetch(&slots[(at + 4) & last_slot]);
        *put_off++ = queued;
      }
    }
    for (const Slot& queued : std::span(short_queue_.data(), put_off)) {
      Slot* empty =
          fold_or_find_slot(queued, [&](const Slot& slot) { return is_same_short(slot, queued); });
      if (empty == nullptr) continue;
      *empty = queued;
      if (++used_ == limit_) grow_or_flush();
    }
  }

  // The key is copied, since it may be a temporary.
  [[gnu::noinline]] void add_long(std::string_view key, Value value) {
    const Slot queued{
        {staged_, 0}, make_tag(detail::hash_long_key(key, seeds_), key.size()), value};
    if (key.size() > max_staged_key) return fold_long(queued, key);
    __builtin_prefetch(slots_ + home(queued.tag));
    std::memcpy(&staging_[staged_], key.data(), key.size());
    staged_ += key.size();
    long_queue_[long_count_++] = queued;
    if (long_count_ == long_queue_.size() || staged_ + max_staged_key > staging_.size())
      drain_long();
  }

  void drain_long() {
    const auto queue = std::span(long_queue_).first(std::exchange(long_count_, 0));
    for (const Slot& queued : queue) {
      const Slot& slot = slots_[home(queued.tag)];
      const void* next_slots = slots_ + ((home(queued.tag) + 2) & last_slot_);
      __builtin_prefetch(slot.tag == queued.tag ? arena_.data() + slot.text.head : next_slots);
    }
    for (const Slot& queued : queue)
      fold_long(queued, {&staging_[queued.text.head], queued.length()});
    staged_ = 0;
  }

  void fold_long(const Slot& queued, std::string_view key) {
    if (key.size() > arena_size_) {
      sink_.take(key, queued.value);
      return sink_.pause();
    }
    if (key.size() > arena_size_ - arena_used_) flush_to_sink();
    Slot* empty = fold_or_find_slot(
        queued, [&](const Slot& slot) { return slot.tag == queued.tag && key_of(slot) == key; });
    if (empty == nullptr) return;
    if (arena_.data() == nullptr) arena_.resize(arena_size_);
    std::memcpy(arena_.data() + arena_used_, key.data(), key.size());
    *empty = {{arena_used_, 0}, queued.tag, queued.value};
    arena_used_ += key.size();
    if (++used_ == limit_) grow_or_flush();
  }

  std::string_view key_of(const Slot& slot) const {
    return {slot.length() > inline_size ? arena_.data() + slot.text.head
                                        : reinterpret_cast<const char*>(&slot.text),
            slot.length()};
  }

  [[gnu::noinline]] void grow_or_flush() {
    if (capacity_ == max_slots_) return flush_to_sink();
    resize(capacity_ * 4);
  }

  void resize(std::size_t capacity) {
    const std::span<Slot> old(slots_, capacity_);
    capacity_ = std::min(capacity, max_slots_);
    const Pages old_memory = std::exchange(memory_, Pages(capacity_ * sizeof(Slot)));
    memory_.populate();
    slots_ = memory_.as<Slot>();
    last_slot_ = capacity_ - 1;
    shift_ = 32 - std::countr_zero(capacity_);
    // Growing early, while it is cheap, leaves the most common keys in their home slots.
    limit_ = capacity_ < max_slots_ ? capacity_ / 2 : capacity_ / 4 * 3;
    for (const Slot& slot : old) {
      if (slot.tag != 0) *fold_or_find_slot(slot, [](const Slot&) { return false; }) = slot;
    }
  }

  // The processor cannot predict which slots are in use, so 64 are listed at a time with no branch.
  using Listed = std::array<Slot*, 64>;
  std::size_t listed_at_once() const { return std::min(Listed().size(), capacity_); }
  std::span<Slot*> list(std::size_t from, Listed& listed) const {
    std::size_t count = 0;
    for (std::size_t i = from, end = from + listed_at_once(); i < end; ++i) {
      Slot* const slot = listed[count] = &slots_[i & last_slot_];
      count += int{slot->tag != 0};
      const std::uint64_t is_long = slot->tag >> 32 > inline_size + 1;
      __builtin_prefetch(arena_.data() + (slot->text.head & -is_long));
    }
    return std::span(listed).first(count);
  }

  void flush_to_sink() {
    for (std::size_t done = 0; used_ > 0; done += listed_at_once()) {
      Listed listed;
      for (Slot* slot : list(done, listed)) {
        sink_.take(key_of(*slot), slot->value);
        slot->tag = 0;
        --used_;
      }
    }
    arena_used_ = 0;
    sink_.pause();
  }

  [[no_unique_address]] Fold fold_;
  detail::HashSeeds seeds_ = detail::hash_seeds();
  GroupSink<Value>& sink_;
  std::size_t max_slots_;
  std::size_t arena_size_;

  Pages memory_;
  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t last_slot_ = 0;
  int shift_ = 0;
  std::size_t used_ = 0;
  std::size_t limit_ = 0;
  Pages arena_;
  std::size_t arena_used_ = 0;

  std::size_t short_count_ = 0;
  std::size_t long_count_ = 0;
  std::size_t staged_ = 0;
  std::array<Slot, 256> short_queue_;
  std::array<Slot, 64> long_queue_;
  std::array<char, 4 * max_staged_key> staging_;
};

}  // namespace splitmr
