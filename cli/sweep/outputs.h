// A sweep's outputs: where they lie until it ends, and how two of them are compared.
#pragma once

#include <splitmr/spec.h>

#include <mutex>

namespace splitmr::cli {

// A private folder that goes when this is destroyed, or `stop` is requested.
class ScratchFolder {
 public:
  // In `parent`; if that is empty, in TMPDIR or /var/tmp.
  ScratchFolder(std::string parent, const std::stop_token& stop);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove(); }

  std::string path_of(std::string_view name) const;
  // With no name, the folder itself.
  void remove(std::string_view name = "");

 private:
  std::mutex mutex_;
  std::string path_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

struct Difference {
  std::uint64_t line = 1;
  // That line in each output, around the first byte that differs. Printable.
  std::string first;
  std::string second;
};

// Compares two lists of parts, each unpacked and joined, in constant memory.
std::optional<Difference> first_difference(const std::vector<std::string>& first,
                                           const std::vector<std::string>& second);

}  // namespace splitmr::cli
