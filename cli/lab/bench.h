// What the live page works on. The input and the job are fixed, and the page sends the settings
// with each request.
#pragma once

#include <splitmr/detail/json.h>

#include <optional>

#include "cli/lab/boxes.h"
#include "cli/plan_source.h"

namespace splitmr::cli {

class Bench {
 public:
  // `input_words` name the input on a command line. With no job, command.program is null.
  Bench(const Command& command, const PlanSource& source, const Cluster& cluster,
        Arguments input_words);

  // Each throws a UsageError if `settings` holds a wrong value, or anything but split and cluster
  // settings.
  Command command_at(const Query& settings) const { return boxes_->command_at(settings); }
  JobPlan plan_at(const Query& settings) const;

  // The files, the formula, the cluster's timeline and the lines to copy.
  void show_plan(const Query& settings, JsonWriter& json) const;
  // Maps against split size.
  void show_curve(const Query& settings, JsonWriter& json) const;
  // What `splitmr advise` says, with the settings that apply each of its choices.
  void show_advice(const Query& settings, JsonWriter& json) const;
  // The settings that give the next count of maps that is possible, above or below the present one.
  void show_next_count(const Query& settings, bool is_above, JsonWriter& json) const;

  bool has_bytes() const { return has_bytes_; }
  ParquetLayout layout_at(const Query& settings) const;

 private:
  void add_commands(JsonWriter& json, const JobPlan& job, const Query& settings) const;

  std::string job_name_;  // empty if there is no job
  Arguments input_words_;
  bool has_bytes_;
  bool reads_standard_input_;
  Listing listing_;       // made once
  ParquetLayout layout_;  // and so is this
  Arguments footer_notices_;
  std::optional<Boxes> boxes_;
};

// Shows the cut of that file which is nearest to `offset`. Throws a UsageError if there is none.
void show_cut(const JobPlan& job, const ParquetLayout& layout, std::size_t index,
              std::uint64_t offset, bool has_bytes, JsonWriter& json);

}  // namespace splitmr::cli
