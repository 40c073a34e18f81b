// Shipping: the folder in which commands run.
//
// That is the caller's own, if every shipped file is already there and ready to run. Otherwise it
// is a private mirror of it, so that the caller's files are never touched:
//
//   /var/tmp/splitmr-XXXXXX/home/ada/job/
//       map.py                                  shipped: a copy that can be run
//       notes.txt -> /home/ada/job/notes.txt    a link for each of the caller's files
//       log.txt                                 made by a command; moved to /home/ada/job at the
//       end
//
// The folders above it are mirrored too, so that ../data means what it did.
#pragma once

#include <splitmr/streaming.h>

#include <filesystem>

namespace splitmr::streaming {

using ShippedFiles = std::vector<StreamingJob::ShippedFile>;

class WorkFolder {
 public:
  // Throws a UsageError if a file cannot be shipped. A mirror goes in `temp_dir`, if that is given.
  WorkFolder(ShippedFiles files, std::string temp_dir);

  void open();
  // Empty for the caller's folder.
  const std::string& path() const { return path_; }
  // Moves what the commands made to the caller's folder, and removes the mirror.
  void close();

 private:
  void mirror(const std::filesystem::path& folder) const;
  void move_new_files(const std::filesystem::path& folder, const std::filesystem::path& next) const;
  std::filesystem::path mirror_of(const std::filesystem::path& path) const;

  ShippedFiles files_;
  std::string temp_dir_;
  std::filesystem::path caller_;
  std::filesystem::path root_;
  std::string path_;
};

}  // namespace splitmr::streaming
