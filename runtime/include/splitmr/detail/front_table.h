// The first stage of a fold (totals.h): one thread's cache of recent keys and their totals.
//
// A key has just one slot that it can be in. If another key is there, that one is evicted to the
// buckets. So the table never fills, and the common keys, which soon come back, nearly always
// hit. Short keys lie in their slots (packed_key.h), and longer ones skip the table.
//
// add() only hashes, prefetches and queues. By the time the queue is drained, its slots are in the
// processor's cache. But while nearly every key hits, the slots are there already, and add() tries
// the slot at once (count-readings in bench/).
#pragma once

#include <splitmr/detail/packed_key.h>
#include <splitmr/detail/totals.h>

namespace splitmr::detail {

// A total from a bucket, where it is not aligned.
template <class Value>
Value load_value(const char* bytes) {
  Value value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

// The reverse. A tuple goes field by field: g++ would copy it whole through the stack, and stall.
template <class Value>
[[gnu::always_inline]] inline void store_value(char* bytes, const Value& value) {
  if constexpr (is_tuple<Value>) {
    const auto offset_of = [&](const auto& field) {
      return reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&value);
    };
    std::apply([&](const auto&... field) { (store_value(bytes + offset_of(field), field), ...); },
               value);
  } else if constexpr (!std::is_empty_v<Value>) {
    std::memcpy(bytes, static_cast<const void*>(&value), sizeof value);
  }
}

template <class Key, class Value, class Fold>
class FrontTable {
 public:
  FrontTable(Totals& totals, TotalSink& sink)
      : writer_(totals, sink),
        sink_(sink),
        most_slots_(
            std::bit_floor(std::max<std::size_t>(totals.sizes().front_table / sizeof(Slot), 1))) {
    resize(first_slots);
  }

  // The least that a bucket's block must hold.
  static constexpr std::size_t largest_entry() {
    return sizeof(Totals::Header) + sizeof(Value) + Packed::unpacked_limit;
  }

  [[gnu::always_inline]] void add(Argument<Key> key, const Value& value) {
    if constexpr (has_vector<Key>) {
      add_packable(encode(key, key_bytes_, true), value);
    } else {
      add_packable(key, value);
    }
  }

  // The same for many keys, with the end of the queue in a register. `see` is called with each.
  template <class Keys, class See>
  [[gnu::always_inline]] void add_each(Keys& keys, const Value value, const See& see) {
    Queued* next = &queue_[queued_];
    for (const Argument<Key> key : keys) {
      see(key);
      Packed packed;
      if (!packed.pack(key)) {
        add_long(key, value);
        continue;
      }
      Slot* const slot = slot_of(packed);
      enqueue(*next++, packed, value, slot);
      if (next != queue_.end()) continue;
      queued_ = queue_.size();
      drain();
      next = queue_.begin();
    }
    queued_ = next - queue_.begin();
  }

  // Moves every total to the buckets.
  void flush() {
    drain();
    // Under --classic each task flushes, and a tiny one must not pay for a large one's table.
    const bool is_sparse = evict_all() < last_slot_ / 16;
    if (is_sparse && last_slot_ >= first_slots) resize(first_slots);
    writer_.flush();
  }

 private:
  static constexpr bool is_one_string = Text<Key> || has_vector<Key>;
  using Packable = std::conditional_t<is_one_string, std::string_view, Key>;
  // A word and its count fill half a line of the cache.
  using Packed = PackedKey<Packable, is_one_string && sizeof(Value) == 8 ? 3 : 4>;
  static constexpr std::size_t first_slots = 256;

  // A slot that nearly fills a line of the cache is padded, so that it never lies across two.
  static constexpr std::size_t slot_bytes = sizeof(Packed) + sizeof(Value);
  struct alignas(slot_bytes > 48 && slot_bytes <= 64 ? 64
                                                     : alignof(std::pair<Packed, Value>)) Slot {
    Packed key;
    Value total;
  };
  struct Queued {
    Packed key;
    Value total;
    Slot* slot;
  };

  [[gnu::always_inline]] void add_packable(Argument<Packable> key, const Value& value) {
    Packed packed;
    if (!packed.pack(key)) return add_long(key, value);
    Slot* const slot = slot_of(packed);
    if (is_hitting_ && slot->key == packed) {
      slot->total = Fold()(slot->total, value);
      ++early_hits_;
      return;
    }
    const std::size_t count = queued_++;
    enqueue(queue_[count], packed, value, slot);
    if (count + 1 == queue_.size()) drain();
  }

  [[gnu::always_inline]] Slot* slot_of(const Packed& key) const {
    return slots_ + (key.hash(seeds_) & last_slot_);
  }

  [[gnu::always_inline]] static void enqueue(Queued& queued, const Packed& key, const Value& value,
                                             Slot* slot) {
    key.copy_to(queued.key);
    queued.total = value;
    queued.slot = slot;
    __builtin_prefetch(slot);
    if constexpr (64 % sizeof(Slot) != 0)
      __builtin_prefetch(reinterpret_cast<const char*>(slot + 1) - 1);
  }

  // Whether a key hits cannot be predicted, so the hits are first noted in a mask, with no branch.
  [[gnu::noinline]] void drain() {
    const std::size_t added = queued_ + std::exchange(early_hits_, 0);
    const std::size_t misses_before = misses_;
    for (std::span<const Queued> rest(queue_.data(), std::exchange(queued_, 0)); !rest.empty();) {
      const std::span batch = rest.first(std::min<std::size_t>(rest.size(), 64));
      rest = rest.subspan(batch.size());
      std::uint64_t hits = 0;
      for (std::size_t i = batch.size(); i-- > 0;)
        hits = 2 * hits + (batch[i].slot->key == batch[i].key ? 1 : 0);
      std::uint64_t misses = ~hits & ~std::uint64_t{0} >> (64 - batch.size());
      for (; hits != 0; hits &= hits - 1) {
        const Queued& hit = batch[std::countr_zero(hits)];
        hit.slot->total = Fold()(hit.slot->total, hit.total);
      }
      for (; misses != 0; misses &= misses - 1) insert(batch[std::countr_zero(misses)]);
    }
    is_hitting_ = (misses_ - misses_before) * 64 < added;
    // The table starts small, and grows for as long as keys compete for its slots.
    if (misses_ > 2 * last_slot_ && last_slot_ + 1 < most_slots_) [[unlikely]] {
      evict_all();
      resize(8 * (last_slot_ + 1));
    }
  }

  [[gnu::always_inline]] void insert(const Queued& miss) {
    Slot& slot = *miss.slot;
    if (slot.key == miss.key) {  // An earlier miss has put it there.
      slot.total = Fold()(slot.total, miss.total);
      return;
    }
    if (!slot.key.is_empty()) evict(slot);
    slot.key = miss.key;
    slot.total = miss.total;
    ++misses_;
  }

  [[gnu::always_inline]] void evict(const Slot& slot) {
    writer_.add(slot.key.hash(seeds_), slot.total, Packed::unpacked_limit,
                [&](char* out) { return slot.key.unpack(out); });
  }

  // Returns how many there were.
  [[gnu::noinline]] std::size_t evict_all() {
    std::size_t count = 0;
    for (Slot& slot : std::span(slots_, last_slot_ + 1)) {
      if (slot.key.is_empty()) continue;
      evict(slot);
      slot.key = {};
      ++count;
    }
    return count;
  }

  void resize(std::size_t slots) {
    last_slot_ = std::min(slots, most_slots_) - 1;
    // Linux aligns only a whole number of huge pages, and a probe of any other page misses the TLB.
    const std::size_t bytes = (last_slot_ + 1) * sizeof(Slot);
    memory_ = Pages(bytes < huge_page ? bytes : (bytes + huge_page - 1) / huge_page * huge_page);
    memory_.populate();
    slots_ = memory_.as<Slot>();
    misses_ = 0;
  }

  [[gnu::noinline]] void add_long(Packable key, Value value) {
    const std::string_view bytes = encode(key, key_bytes_, true);
    if (bytes.size() <= writer_.longest_key()) {
      writer_.add(hash_long_key(bytes, seeds_), value, bytes.size(),
                  [&](char* out) { return std::copy(bytes.begin(), bytes.end(), out); });
    } else {
      sink_.take(bytes, reinterpret_cast<const char*>(&value));
      release_if_large(key_bytes_);
    }
  }

  HashSeeds seeds_ = hash_seeds();
  Slot* slots_ = nullptr;
  std::size_t last_slot_ = 0;
  bool is_hitting_ = false;
  std::size_t early_hits_ = 0;  // since the last drain
  std::size_t queued_ = 0;
  std::array<Queued, 128> queue_;

  Totals::Writer writer_;
  TotalSink& sink_;
  std::size_t most_slots_;
  std::size_t misses_ = 0;  // since the last resize
  Pages memory_;
  std::string key_bytes_;
};

}  // namespace splitmr::detail
