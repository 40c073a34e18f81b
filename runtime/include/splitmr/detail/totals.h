// How a fold adds up its values, for any number of keys and threads:
//
//   emit -> the thread's front table -> hash partitions -> each partition folded alone -> a sink
//
// One large hash table would miss the cache on nearly every key. So the front table
// (front_table.h) keeps only recent keys, and evicts the others, with their totals so far, to the
// partition that their hash chooses. That is sequential writing, and takes a lock only for each
// full block. A partition is small enough to be folded in the cache. It is folded whenever it has
// grown severalfold, so memory follows the distinct keys, and once more at the end. A partition
// whose distinct keys outgrow its share of the memory is spilled to the sink.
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
  std::size_t partitions = 1;   // a power of two
  std::size_t block = 0;        // a power of two. Each thread has one open for each partition
  std::size_t first_fold = 0;   // a smaller partition is folded only at the end
  std::size_t most = 0;         // that one partition may hold
};

// Takes totals that leave the partitions.
class TotalSink {
 public:
  virtual ~TotalSink() = default;
  virtual void take(std::string_view key, const char* total) = 0;
};

// Threads share one of these.
class Totals {
 public:
  // An entry of a partition is this, then the total, then the key.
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
  // What a thread needs to fold a partition, kept so that its pages are touched only once.
  struct Scratch {
    std::vector<std::uint64_t> table;
    std::vector<Entry> distinct;
  };

  // Adds one thread's evicted entries to the partitions. It spills to `sink`.
  class Writer {
   public:
    Writer(Totals& totals, TotalSink& sink);

    // A key that fits no block must go straight to the sink.
    std::size_t longest_key() const { return longest_key_; }

    // `write_key` is given `key_limit` bytes, and returns the end of the key that it wrote there.
    template <class Value, class WriteKey>
    [[gnu::always_inline]] void add(std::uint64_t hash, const Value& value, std::size_t key_limit,
                                    const WriteKey& write_key) {
      const std::size_t partition = hash >> 32 & partition_mask_;
      Block& block = open_[partition];
      if (block.end - block.begin + sizeof(Header) + sizeof value + key_limit > block_size_ ||
          block.begin == nullptr) [[unlikely]]
        replace_block(partition);
      char* const entry = block.end;
      char* const key = entry + sizeof(Header) + sizeof value;
      char* const end = block.end = write_key(key);
      ++block.entries;
      const Header header{static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(end - key)};
      std::memcpy(entry, &header, sizeof header);
      std::memcpy(entry + sizeof header, static_cast<const void*>(&value), sizeof value);
      __builtin_prefetch(end + 128, 1);
    }

    // Hands its open blocks to the partitions.
    void flush();

   private:
    void replace_block(std::size_t partition);

    Totals& totals_;
    TotalSink& sink_;
    std::size_t partition_mask_;
    std::size_t block_size_;
    std::size_t longest_key_;
    std::vector<Block> open_;
    Scratch scratch_;
  };

  Totals(const FoldType& type, const TotalsSizes& sizes);

  const FoldType& type() const { return type_; }
  const TotalsSizes& sizes() const { return sizes_; }
  // If so, a key may have a total in the sink as well as here.
  bool has_spilled() const { return has_spilled_; }

  // Once every Writer is flushed: folds a partition, and shows `visit` each of its keys' totals.
  // They last until a Writer next adds. Threads may take different partitions at once.
  using Visit = std::function<void(std::span<const Entry>)>;
  void take(std::size_t index, Scratch& scratch, const Visit& visit);
  // The same, if nothing more will be added. The entries last for the call.
  void take_last(std::size_t index, Scratch& scratch, const Visit& visit);

 private:
  struct Partition {
    std::mutex mutex;
    std::vector<Block> blocks;
    std::size_t next_fold = 0;  // the size at which it is to be folded again
  };

  // Blocks for a run of neighbouring partitions, so that memory can go back as those are finished.
  struct Pool {
    char* take_block(const TotalsSizes& sizes);
    void give_back(std::span<const Block> blocks);

    std::mutex mutex;
    std::vector<Pages> slabs;
    std::size_t slab_used = 0;
    std::vector<char*> free_blocks;
    std::size_t blocks_out = 0;
  };
  static constexpr std::size_t partitions_per_pool = 32;

  Pool& pool_of(std::size_t partition) { return pools_[partition / partitions_per_pool]; }
  void add_block(std::size_t index, const Block& block, Scratch& scratch, TotalSink& sink);
  void fold(std::span<const Block> blocks, Scratch& scratch) const;
  std::size_t compact(std::span<Block> blocks, std::span<const Entry> distinct) const;

  FoldType type_;
  TotalsSizes sizes_;
  std::vector<Partition> partitions_;
  std::vector<Pool> pools_;
  std::atomic<bool> has_spilled_ = false;
};

}  // namespace splitmr
