// The live page's settings. The page holds each as the text of a box, and sends them all with
// every request. An empty box leaves a setting to its default.
#pragma once

#include "cli/cluster/model.h"
#include "cli/lab/server.h"
#include "cli/plan_source.h"

namespace splitmr::cli {

// The page shows the message at the box of this name.
class BadBox : public UsageError {
 public:
  BadBox(const char* its_name, const std::string& message) : UsageError(message), name(its_name) {}

  const char* name;
};

class Boxes {
 public:
  // `plan` is what `command` plans. Both are as the command line left them.
  Boxes(Command command, const JobPlan& plan, const Cluster& cluster, const PlanSource& source);

  // `given`, and the first value of each box that it lacks. Throws a UsageError if it names
  // something that is no box.
  Query all(const Query& given) const;
  const Arguments& formats() const { return formats_; }
  // The boxes of sizes and counts that the chosen planner and the input need. The others are hidden
  // and ignored.
  Arguments in_use(const Query& given) const;

  // Each throws a BadBox if a value is wrong.
  Command command_at(const Query& given) const;
  Cluster cluster_at(const Query& given) const;
  std::uint64_t row_group_at(const Query& given) const;  // 0 if the box is empty

 private:
  Command command_;
  bool is_streaming_;
  bool needs_row_group_;
  Query first_;
  Arguments formats_;  // to choose from. The first is the command line's
};

// What to put in the boxes to get `sizes`, which are from with_split_size().
Query boxes_for(const SplitOptions& sizes, Cutting cutting);

}  // namespace splitmr::cli
