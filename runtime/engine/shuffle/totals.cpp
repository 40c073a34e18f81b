#include <splitmr/detail/key_hash.h>
#include <splitmr/detail/totals.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace splitmr {

Totals::Writer::Writer(Totals& totals, TotalSink& sink)
    : totals_(totals),
      sink_(sink),
      bucket_mask_(totals.sizes_.buckets - 1),
      block_size_(totals.sizes_.block),
      longest_key_(block_size_ - sizeof(Header) - totals.type_.value_size),
      open_(totals.sizes_.buckets) {}

void Totals::Writer::replace_block(std::size_t bucket) {
  Block& block = open_[bucket];
  if (block.begin != nullptr) totals_.add_block(bucket, std::exchange(block, {}), scratch_, sink_);
  block.begin = block.end = totals_.pool_of(bucket).take_block(totals_.sizes_);
}

void Totals::Writer::flush() {
  for (std::size_t i = 0; i < open_.size(); ++i) {
    if (open_[i].begin == nullptr) continue;
    const std::lock_guard lock(totals_.buckets_[i].mutex);
    totals_.buckets_[i].blocks.push_back(std::exchange(open_[i], {}));
  }
  scratch_ = {};
}

Totals::Totals(const FoldType& type, const TotalsSizes& sizes)
    : type_(type),
      sizes_(sizes),
      buckets_(sizes.buckets),
      pools_((sizes.buckets + buckets_per_pool - 1) / buckets_per_pool) {
  sizes_.block = std::max(sizes.block, std::bit_ceil(type.least_block));
}

char* Totals::Pool::take_block(const TotalsSizes& sizes) {
  const std::lock_guard lock(mutex);
  ++blocks_out;
  if (!free_blocks.empty()) {
    char* const block = free_blocks.back();
    free_blocks.pop_back();
    return block;
  }
  // If blocks lay a power of two apart, their ends would compete for the same sets of the cache.
  const std::size_t stride = sizes.block + 64;
  if (slabs.empty() || slab_used + stride > slabs.back().size()) {
    // A small job should not pay for clearing a huge page.
    const std::size_t wanted = slabs.empty() ? buckets_per_pool * stride : 16 << 20;
    slabs.emplace_back(std::max(std::min(wanted, 4 * sizes.most), stride));
    slab_used = 0;
  }
  return slabs.back().data() + std::exchange(slab_used, slab_used + stride);
}

void Totals::Pool::give_back(std::span<const Block> blocks) {
  const std::lock_guard lock(mutex);
  blocks_out -= blocks.size();
  for (const Block& block : blocks) free_blocks.push_back(block.begin);
}

// The blocks are taken out of the bucket while they are folded, so no other thread waits.
void Totals::add_block(std::size_t index, const Block& block, Scratch& scratch, TotalSink& sink) {
  Bucket& bucket = buckets_[index];
  std::unique_lock lock(bucket.mutex);
  bucket.blocks.push_back(block);
  const std::size_t limit = std::min(std::max(bucket.next_fold, sizes_.first_fold), sizes_.most);
  if (bucket.blocks.size() * sizes_.block < limit) return;
  std::vector<Block> blocks = std::exchange(bucket.blocks, {});
  lock.unlock();

  fold(blocks, scratch);
  std::size_t bytes = 0;
  for (const Entry& entry : scratch.distinct)
    bytes += entry.key.end() - entry.total + sizeof(Header);
  if (bytes > sizes_.most / 3 * 2) {
    has_sent_early_ = true;
    for (const Entry& entry : scratch.distinct) sink.take(entry.key, entry.total);
    scratch.distinct.clear();
  }
  const std::size_t kept = compact(blocks, scratch.distinct);
  pool_of(index).give_back(std::span(blocks).subspan(kept));
  // Folding more often saves memory, but rereads the distinct keys. That pays only if keys repeat.
  const std::size_t growth = kept * 3 < blocks.size() * 2 ? 2 : 4;
  blocks.resize(kept);

  lock.lock();
  bucket.blocks.insert(bucket.blocks.begin(), blocks.begin(), blocks.end());
  bucket.next_fold = growth * kept * sizes_.block;
}

// Lists each key's first entry in scratch.distinct, and folds its later entries into that one. A
// slot of the table holds a hash and a position in that list, so keys stay where they lie.
void Totals::fold(std::span<const Block> blocks, Scratch& scratch) const {
  std::size_t entries = 0;
  for (const Block& block : blocks) entries += block.entries;
  scratch.table.assign(std::bit_ceil(entries + entries / 2 + 1), 0);
  scratch.distinct.clear();
  scratch.distinct.reserve(entries);
  std::uint64_t* const table = scratch.table.data();
  const std::size_t last_slot = scratch.table.size() - 1;
  const std::size_t value_size = type_.value_size;

  for (const Block& block : blocks) {
    // The processor would not guess where the next block is.
    const char* ahead = (&block == &blocks.back() ? &block : &block + 1)->begin;
    for (char* next = block.begin; next != block.end;) {
      __builtin_prefetch(ahead + (next - block.begin), 0, 2);
      Header header;
      std::memcpy(&header, next, sizeof header);
      char* const total = next + sizeof header;
      const std::string_view key(total + value_size, header.key_length);
      next = total + value_size + key.size();
      for (std::size_t slot = header.hash & last_slot;; slot = (slot + 1) & last_slot) {
        if (table[slot] == 0) {
          scratch.distinct.push_back({key, total});
          table[slot] = std::uint64_t{header.hash} << 32 | scratch.distinct.size();
          break;
        }
        if (table[slot] >> 32 != header.hash) continue;
        const Entry& first = scratch.distinct[static_cast<std::uint32_t>(table[slot]) - 1];
        if (first.key != key) continue;
        type_.fold(first.total, total);
        break;
      }
    }
  }
}

// Moves the distinct entries to the front of the blocks, and returns how many blocks they fill.
std::size_t Totals::compact(std::span<Block> blocks, std::span<const Entry> distinct) const {
  for (Block& block : blocks) block = {block.begin, block.begin};
  auto block = blocks.begin();
  for (const Entry& entry : distinct) {
    const char* const start = entry.total - sizeof(Header);
    const std::size_t size = entry.key.end() - start;
    if (block->end - block->begin + size > sizes_.block) ++block;
    if (block->end != start) std::memmove(block->end, start, size);
    block->end += size;
    ++block->entries;
  }
  return distinct.empty() ? 0 : block - blocks.begin() + 1;
}

void Totals::take(std::size_t index, Scratch& scratch, const Visit& visit) {
  Bucket& bucket = buckets_[index];
  if (bucket.blocks.empty()) return;
  fold(bucket.blocks, scratch);
  visit(scratch.distinct);
  pool_of(index).give_back(bucket.blocks);
  bucket.blocks.clear();
  bucket.next_fold = 0;
}

void Totals::take_last(std::size_t index, Scratch& scratch, const Visit& visit) {
  take(index, scratch, visit);
  Pool& pool = pool_of(index);
  const std::lock_guard lock(pool.mutex);
  if (pool.blocks_out > 0) return;
  pool.free_blocks.clear();
  pool.slabs.clear();
}

}  // namespace splitmr
