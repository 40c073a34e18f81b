// How a fold adds up its values, for any number of keys and threads:
//
//   emit -> the thread's front table -> hash buckets -> each bucket folded alone -> the shuffle
//
// One large hash table would miss the cache on nearly every key. So each thread has a small front
// table (front_table.h) of recent keys. If a key is there, its value is added at once: the second
// (be, 1) makes (be, 2). A key that is displaced is appended, with its total so far, to the bucket
// that its hash chooses. That is sequential writing, and takes a lock only for each full block.
//
// Totals::fold() adds up a bucket's entries for each key, and a bucket is small enough for that to
// happen in the cache. It runs whenever the bucket has grown severalfold, so that memory follows
// the distinct keys, and once more after the last map. If a bucket's distinct keys outgrow
// TotalsSizes::most, they go to the shuffle early, and the reduce joins each key's several totals.
#pragma once

#include <splitmr/pages.h>

#include <atomic>
#include <cstring>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

// A job's Value and its fold, as functions over bytes that need not be aligned.
struct FoldType {
  std::size_t value_size = 0;
  std::size_t least_block = 0;  // that holds any entry from the front table
  void (*fold)(char* total, const char* value) = nullptr;
  // As the shuffle stores it. The result lasts while `scratch` does.
  std::string_view (*encode)(const char* value, std::string& scratch) = nullptr;
};

// In bytes. No result depends on them.
struct TotalsSizes {
  std::size_t front_table = 0;  // for each thread
  std::size_t buckets = 1;      // a power of two
  std::size_t block = 0;        // a power of two. Each thread has one open for each bucket
  std::size_t first_fold = 0;   // a smaller bucket is folded only at the end
  std::size_t most = 0;         // that one bucket may hold
};

// Takes totals that leave the buckets.
class TotalSink {
 public:
  virtual ~TotalSink() = default;
  virtual void take(std::string_view key, const char* total) = 0;
};

// Threads share one of these.
class Totals {
 public:
  // An entry of a bucket is this, then the total, then the key.
  struct Header {
    std::uint32_t hash;
    std::uint32_t key_length;
  };
  struct Entry {
    std::string_view key;
    char* total;
  };
  struct Block {
    char* begin = nullptr;
    char* end = nullptr;
    std::uint32_t entries = 0;
  };
  // What a thread needs to fold a bucket, kept so that its pages are touched only once.
  struct Scratch {
    std::vector<std::uint64_t> table;
    std::vector<Entry> distinct;
  };

  // Adds one thread's evicted entries to the buckets. Those that leave early go to `sink`.
  class Writer {
   public:
    Writer(Totals& totals, TotalSink& sink);

    // A key that fits no block must go straight to the sink.
    std::size_t longest_key() const { return longest_key_; }

    // `write_key` is given `key_limit` bytes, and returns the end of the key that it wrote there.
    template <class Value, class WriteKey>
    [[gnu::always_inline]] void add(std::uint64_t hash, const Value& value, std::size_t key_limit,
                                    const WriteKey& write_key) {
      const std::size_t bucket = hash >> 32 & bucket_mask_;
      Block& block = open_[bucket];
      if (block.end - block.begin + sizeof(Header) + sizeof value + key_limit > block_size_ ||
          block.begin == nullptr) [[unlikely]]
        replace_block(bucket);
      char* const entry = block.end;
      char* const key = entry + sizeof(Header) + sizeof value;
      char* const end = block.end = write_key(key);
      ++block.entries;
      const Header header{static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(end - key)};
      std::memcpy(entry, &header, sizeof header);
      std::memcpy(entry + sizeof header, static_cast<const void*>(&value), sizeof value);
      __builtin_prefetch(end + 128, 1);
    }

    // Hands its open blocks to the buckets.
    void flush();

   private:
    void replace_block(std::size_t bucket);

    Totals& totals_;
    TotalSink& sink_;
    std::size_t bucket_mask_;
    std::size_t block_size_;
    std::size_t longest_key_;
    std::vector<Block> open_;
    Scratch scratch_;
  };

  Totals(const FoldType& type, const TotalsSizes& sizes);

  const FoldType& type() const { return type_; }
  const TotalsSizes& sizes() const { return sizes_; }
  // If so, a key may have a total in the sink as well as here.
  bool has_sent_early() const { return has_sent_early_; }

  // Once every Writer is flushed: folds a bucket, and shows `visit` each of its keys' totals.
  // They last until a Writer next adds. Threads may take different buckets at once.
  using Visit = std::function<void(std::span<const Entry>)>;
  void take(std::size_t index, Scratch& scratch, const Visit& visit);
  // The same, if nothing more will be added. The entries last for the call.
  void take_last(std::size_t index, Scratch& scratch, const Visit& visit);

 private:
  struct Bucket {
    std::mutex mutex;
    std::vector<Block> blocks;
    std::size_t next_fold = 0;  // the size at which it is to be folded again
  };

  // Blocks for a run of neighbouring buckets, so that memory can go back as those are finished.
  struct Pool {
    char* take_block(const TotalsSizes& sizes);
    void give_back(std::span<const Block> blocks);

    std::mutex mutex;
    std::vector<Pages> slabs;
    std::size_t slab_used = 0;
    std::vector<char*> free_blocks;
    std::size_t blocks_out = 0;
  };
  static constexpr std::size_t buckets_per_pool = 32;

  Pool& pool_of(std::size_t bucket) { return pools_[bucket / buckets_per_pool]; }
  void add_block(std::size_t index, const Block& block, Scratch& scratch, TotalSink& sink);
  void fold(std::span<const Block> blocks, Scratch& scratch) const;
  std::size_t compact(std::span<Block> blocks, std::span<const Entry> distinct) const;

  FoldType type_;
  TotalsSizes sizes_;
  std::vector<Bucket> buckets_;
  std::vector<Pool> pools_;
  std::atomic<bool> has_sent_early_ = false;
};

}  // namespace splitmr
