// From the folders that the tasks have written to the job's output.
#pragma once

#include "engine/commit/parts.h"
#include "engine/job/job_plan.h"
#include "frontend/spark/link.h"

namespace splitmr::spark {

// A hidden folder that the driver and every executor can reach, and that goes when the job ends.
class SharedFolder {
 public:
  // It lies near the step's output.
  SharedFolder(const Step& step, Link& link, const std::stop_token& stop);

  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::optional<Temporary> local_;
};

// One step's output. If this is destroyed before commit(), nothing is left.
class StepOutput {
 public:
  // Throws if something is in the way.
  StepOutput(const JobPlan& plan, Link& link, const std::stop_token& stop);

  // Returns the paths of the parts.
  std::vector<std::string> commit(const std::vector<Report>& reports, const std::string& shared);

 private:
  bool is_to_replace() const;
  void join_parts(const std::vector<Report>& reports);
  void publish(const std::string& from);

  const JobPlan& plan_;
  Link& link_;
  std::optional<Temporary> scratch_;  // for a file that is to be uploaded
  Destination local_;
  Threads threads_;
  std::optional<Parts> parts_;  // of `local_`, unless the output is a folder at a URI
};

}  // namespace splitmr::spark
