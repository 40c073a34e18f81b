// The bytes of one part, on their way to a file or to standard output.
#pragma once

#include <splitmr/file.h>

namespace splitmr {

class PartFile {
 public:
  // If `will_sync`, writing to the disk starts early, so that the commit has little to wait for.
  PartFile(File file, bool will_sync);

  void write(std::string_view bytes);
  void close();

 private:
  File file_;
  bool will_sync_;
  bool is_terminal_;
  std::uint64_t written_ = 0;
  std::uint64_t sync_started_ = 0;
};

}  // namespace splitmr
