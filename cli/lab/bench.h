// What the live page works on. The input and the job are fixed, and the page sends the settings
// with each request.
#pragma once

#include <splitmr/detail/json.h>

#include "cli/cluster/model.h"
#include "cli/lab/server.h"
#include "cli/plan_source.h"

namespace splitmr::cli {

class Bench {
 public:
  // `input_words` name the input on a command line. With no job, command.program is null.
  Bench(Command command, const PlanSource& source, Cluster cluster, Arguments input_words);

  // Each throws a UsageError if `settings` holds a wrong value, or anything but split and cluster
  // settings.
  Command command_at(const Query& settings) const;
  JobPlan plan_at(const Query& settings) const;

  // The files, the formula, the cluster's timeline and the commands to copy.
  void show_plan(const Query& settings, JsonWriter& json) const;
  // Maps against split size.
  void show_curve(const Query& settings, JsonWriter& json) const;

  bool has_bytes() const { return has_bytes_; }
  const ParquetLayout& layout() const { return layout_; }

 private:
  Query with_first(const Query& settings) const;
  Cluster cluster_at(const Query& settings) const;

  Command command_;
  Arguments input_words_;
  bool has_bytes_;
  Listing listing_;       // made once
  ParquetLayout layout_;  // and so is this
  Arguments layout_notices_;
  Query first_;  // every setting, as the command line left it
  Arguments formats_;
};

// Shows the cut of that file which is nearest to `offset`. Throws a UsageError if there is none.
void show_cut(const JobPlan& job, const ParquetLayout& layout, std::size_t index,
              std::uint64_t offset, bool has_bytes, JsonWriter& json);

}  // namespace splitmr::cli
