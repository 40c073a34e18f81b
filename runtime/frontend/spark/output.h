// From the folders that the tasks have written to the job's output.
#pragma once

#include "engine/commit/parts.h"
#include "engine/job/job_plan.h"
#include "frontend/spark/link.h"

namespace splitmr::spark {

// A hidden folder near the step's output, which the driver and every executor can reach.
Temporary make_shared_folder(const Step& step, const std::stop_token& stop);

// One step's output. If this is destroyed before commit(), nothing is left.
class StepOutput {
 public:
  // Throws if something is in the way.
  StepOutput(const JobPlan& plan, Link& link, const std::stop_token& stop);

  // Returns the paths of the parts.
  std::vector<std::string> commit(const std::vector<Report>& reports, const std::string& shared);

 private:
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
