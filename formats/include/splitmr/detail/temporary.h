// A folder that is removed with all that it holds, unless it is kept.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

class Temporary {
 public:
  // Makes `prefix` and some random digits. It goes when this is destroyed or `stop` is requested.
  Temporary(const std::string& prefix, unsigned mode, const std::stop_token& stop = {});
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() { remove(); }

  // One that only its owner can enter, in temp_folder(temp_dir). Its path contains no link.
  static Temporary private_folder(const std::string& temp_dir, const std::stop_token& stop = {});

  const std::string& path() const { return path_; }
  void keep();
  // This can fail while a command still writes there. The destructor then tries again.
  void remove();

 private:
  std::string path_;
  std::mutex mutex_;
  bool is_ours_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

std::string with_random_digits(std::string_view prefix);

// kill -9 gives a job no chance to remove its folders. So their names start with a prefix that
// identifies the machine and the process, and a later job removes those whose process has ended.
// `kind` is the start of that prefix, such as `private_folders`.
std::string prefix_of_this_job(std::string_view kind);
std::vector<std::string> folders_of_dead_jobs(const std::string& parent, std::string_view kind);

inline constexpr std::string_view private_folders = "splitmr-";
// Removes those that dead jobs left in temp_folder(temp_dir).
void remove_dead_private_folders(const std::string& temp_dir);

}  // namespace splitmr
