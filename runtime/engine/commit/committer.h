// Commit: OUTPUT appears whole, with _SUCCESS, or not at all.
//
// Parts are written in a hidden folder beside OUTPUT. Once they are on the disk, one rename gives
// that folder OUTPUT's name. Its own name tells which process of which machine it belongs to, so a
// later job can tell what a killed one left, and remove it.
#pragma once

#include <splitmr/detail/temporary.h>
#include <splitmr/file.h>
#include <splitmr/plan.h>

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>

#include "engine/commit/destination.h"
#include "engine/threads/threads.h"

namespace splitmr {

// Removes what dead jobs have left in `parent`, and returns the prefix for this job's folders.
std::string prepare_staging(const std::string& parent);

class Committer {
 public:
  // Throws if something is in the way. When the threads stop, or this is destroyed, anything
  // that is not committed is removed.
  Committer(const Destination& destination, const Plan& plan, Threads& threads);
  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;
  ~Committer();

  // Any thread may call these four.
  File create(const std::string& name);
  void remove(const std::string& name);
  Temporary make_attempt_folder();
  // Moves what `folder` holds into the output. Throws if a file's name is taken.
  void adopt(const std::string& folder, bool is_synced = false);

  // The parts must be closed.
  void commit(const std::vector<std::string>& parts);
  // The same, where the output is one file: that part.
  void commit_file(const std::string& part);

 private:
  void make_parents(const std::string& folder);
  void check_can_be_moved() const;
  void sync_staging(const std::vector<std::string>& parts) const;
  void sync_parents();
  void publish();
  void replace();
  void abandon();

  const Destination& destination_;
  Threads& threads_;
  const Plan& plan_;
  std::string output_;
  std::string parent_;
  std::vector<std::string> made_parents_;  // outermost first

  std::mutex mutex_;
  std::optional<Temporary> staging_;  // nothing once it is committed
  bool is_abandoned_ = false;
  std::string staging_path_;
  std::string old_output_;  // where that is, once it is replaced
  bool has_side_files_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace splitmr
