#include "engine/commit/part_file.h"

#include <splitmr/printable.h>
#include <unistd.h>

namespace splitmr {

PartFile::PartFile(File file, bool will_sync)
    : file_(std::move(file)),
      will_sync_(will_sync),
      is_terminal_(isatty(file_.descriptor()) != 0) {}

void PartFile::write(std::string_view bytes) {
  if (is_terminal_) return file_.write(for_terminal(bytes));
  file_.write(bytes);
  written_ += bytes.size();
  if (will_sync_ && written_ - sync_started_ >= 2 << 20) {
    // Whole pages only: writing to a page that is on its way to the disk would wait for it.
    const std::uint64_t end = written_ / (1 << 20) * (1 << 20);
    file_.start_sync(sync_started_, end - sync_started_);
    sync_started_ = end;
  }
}

void PartFile::close() {
  if (will_sync_ && sync_started_ > 0) file_.start_sync(sync_started_, 0);
  file_.close();
}

}  // namespace splitmr
