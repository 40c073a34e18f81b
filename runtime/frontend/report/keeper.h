// --keep: saves every record of every stage, one file for each stage of each task.
//
// The folder holds _INCOMPLETE until the job succeeds. A failed job leaves it so, since what a
// failed task read is what its author needs; the next run may then replace it.
#pragma once

#include <splitmr/file.h>

#include <map>
#include <mutex>

#include "engine/commit/access.h"
#include "engine/job/job_plan.h"

namespace splitmr {

class Keeper final : public Observer {
 public:
  // When `stop` is requested, or this is destroyed before finish() or fail(), the folder goes.
  Keeper(std::string_view folder, const std::stop_token& stop);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() override { abandon(); }

  void planned(const JobPlan& plan) override;
  bool wants_records(const Task& task) override;
  bool saw(const Task& task, const StageRecord& record) override;
  void worked(const Work& work) override;

  void finish();
  // Returns whether there was anything to keep.
  bool fail(const Error& error);

 private:
  struct StageFile {
    std::string name;
    std::string pending;
  };
  using TaskFiles = std::map<Stage, StageFile>;

  void take_failed_run(const Plan& plan);
  void write(const std::string& name, std::string_view text, int mode);
  void flush(StageFile& file);
  void settle();
  void abandon();

  std::string folder_;
  std::stop_token stop_;
  std::optional<Access> access_;  // for new files, if they replace those of a failed run
  std::map<std::pair<Phase, std::uint64_t>, TaskFiles> running_;
  std::map<std::uint64_t, std::string> splits_;  // the lines of splits.txt, in input order

  std::mutex mutex_;
  bool is_ours_ = false;  // we hold the folder, and it is neither settled nor removed
  File lock_;             // tells a run in progress from one that failed
  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace splitmr
