// Commit: OUTPUT appears whole, with _SUCCESS, or not at all.
//
// Parts are written in a hidden folder beside OUTPUT. Once they are on the disk, one rename gives
// that folder OUTPUT's name. A job holds a lock on its folder for as long as it lives, so a later
// job can tell what a killed one left, and remove it.
#pragma once

#include <splitmr/file.h>
#include <splitmr/spec.h>

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>

namespace splitmr {

class Committer {
 public:
  // Throws if spec.output is in the way. When `stop` is requested, or this is destroyed, anything
  // that is not committed is removed.
  Committer(const JobSpec& spec, const Plan& plan, const std::stop_token& stop);
  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;
  ~Committer();

  // Any thread may call these two.
  File create(const std::string& name);
  void remove(const std::string& name);

  const std::string& staging() const { return lock_.name(); }

  // All `parts` must be closed.
  void commit(std::uint64_t parts);

 private:
  void make_parents(const std::string& folder);
  void make_staging();
  void sync_staging(const std::vector<std::string>& names) const;
  void publish();
  void replace();
  void abandon();

  const JobSpec& spec_;
  const Plan& plan_;
  std::string output_;
  std::string parent_;
  std::vector<std::string> made_parents_;  // outermost first

  std::mutex mutex_;
  std::string staging_;  // empty once it is gone
  File lock_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace splitmr
