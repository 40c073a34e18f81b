// What to run a job on, and what came of it.
#pragma once

#include <splitmr/counters.h>
#include <splitmr/input_format.h>
#include <splitmr/output_format.h>
#include <splitmr/settings.h>
#include <splitmr/table.h>

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace splitmr {

struct JobPlan;

// Whatever Hadoop has a key for is in `settings`. The rest are named as on the command line.
struct JobSpec {
  std::vector<std::string> inputs;
  std::string output;  // a new folder, or "-" for standard output
  Settings settings;

  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool hidden = false;
  bool binary = false;
  std::string encoding;
  // For a job that writes its lines back: fail rather than cut one at a CR in a file of LFs.
  bool refuses_stray_cr = false;
  std::shared_ptr<const InputFormat> format;          // one of your own; else the settings choose
  std::shared_ptr<const OutputFormat> output_format;  // likewise
  TableOptions table;
  Select select;
  bool format_by_suffix = false;  // unless the settings name a format
  std::string record_start;
  Planner planner = Planner::mapreduce;
  bool planner_is_chosen = false;  // by the user, so that a job must not pick its own
  std::uint64_t slots = 0;         // the cluster's cores, for Planner::spark; 0: this machine's
  bool no_split = false;
  bool block_size_is_for_all = false;  // --block-size: for files in S3 and its like too
  // If set, the job works out the settings that give this many maps, or the nearest count.
  std::optional<std::uint64_t> maps;

  unsigned threads = 0;          // 0: the cores allowed
  std::uint64_t memory = 0;      // 0: a quarter of the memory allowed
  std::uint64_t own_memory = 0;  // what the job's own code needs on each thread, out of `memory`
  std::string temp_dir;
  bool classic = false;
  bool output_is_file = false;  // -o: the parts are joined, and its suffix may compress them
  bool overwrite = false;
  bool sync = true;

  // If set, the output is one part: at most this many lines, ordered by the first integer written
  // in each, largest first, with ties in the order of their keys. It may be `unlimited`. A job may
  // give another order, through Output::write_row().
  std::optional<std::uint64_t> top;

  // Called with the maps' counters, before any output is committed. It may throw to fail the job.
  std::function<void(const Counters&)> check_maps;

  // A stop request removes the unfinished output and ends child processes before it returns. The
  // job then throws as soon as its tasks notice.
  std::stop_token stop;
};

struct JobResult {
  std::uint64_t maps = 0;
  std::uint32_t reduces = 0;
  Counters counters;
  std::vector<std::string> parts;  // paths, in order; none for standard output
  // The records that reached the reduces: as Hadoop's Writables, and as splitmr stored them.
  std::uint64_t shuffle_bytes = 0;
  std::uint64_t shuffle_stored_bytes = 0;
  std::uint64_t failed_attempts = 0;  // that were tried again
  double seconds = 0;
  double map_seconds = 0;
  std::shared_ptr<const JobPlan> plan;
  std::vector<std::int64_t> reduce_records;  // that each reduce read
  HotKeys hot_keys;
};

}  // namespace splitmr
