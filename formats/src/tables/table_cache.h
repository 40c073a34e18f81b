// What the readers of one file share, so that its start is read once and not once for each split.
#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "tables/csv_syntax.h"

namespace splitmr {

// The header, or the spelling of a JSON name, is looked for in this many bytes.
inline constexpr std::size_t longest_head = 1 << 20;

struct KnownFile {
  std::mutex mutex;  // Never wait for memory while holding this: that could deadlock.
  // Only readers keep a table alive, so that memory does not grow with the number of files.
  std::weak_ptr<const Table> table;
  std::vector<Quoting> index{Quoting::cell_start};  // see csv_format.cpp

  // Sets context.table, and calls `read` to make it if no reader has it. A pipe or an archive's
  // member can be opened only once, so its one reader always reads.
  template <class Read, class OwnTable = std::invoke_result_t<Read>>
  const OwnTable& find_table(const InputFile& file, ReadContext& context, const Read& read) {
    std::unique_lock lock(mutex);
    context.table = file.is_pipe || file.archive ? nullptr : table.lock();
    if (!context.table) {
      lock.unlock();
      context.table = std::make_shared<const OwnTable>(read());
      lock.lock();
      table = context.table;
    }
    return static_cast<const OwnTable&>(*context.table);
  }
};

class TableCache {
 public:
  // A format may serve several runs, between which a file may change.
  KnownFile& operator[](const InputFile& file) {
    const std::lock_guard lock(mutex_);
    return files_[{file.path, file.member, file.size, file.times.modified}];
  }

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::uint64_t, std::uint64_t, std::int64_t>, KnownFile> files_;
};

}  // namespace splitmr
