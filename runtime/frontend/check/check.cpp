#include "frontend/check/check.h"

#include <fmt/format.h>
#include <splitmr/printable.h>
#include <splitmr/stop_on_signal.h>
#include <splitmr/words.h>

#include <cmath>

#include "frontend/check/reruns.h"
#include "frontend/report/progress.h"
#include "laboratory/check/verdict.h"
#include "laboratory/faults/faults.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

constexpr std::uint64_t many_maps = 200;

// Notes what the maps of one step emit, in the first run.
struct EmittedRecords final : Observer {
  bool wants_records(const Task& task) override { return task.is_map(); }
  bool saw(const Task& /*task*/, const StageRecord& record) override {
    if (record.stage != Stage::map_output) return false;
    has_values |= !record.value.empty();
    smallest_number = std::min(
        {smallest_number, smallest_number_in(record.key), smallest_number_in(record.value)});
    return true;
  }

  bool has_values = false;
  double smallest_number = INFINITY;
};

// A cluster's splits are large, so a job need not be ready for one that owns no record.
bool has_split_without_records(const JobPlan& plan) {
  ReadContext context;
  for (std::uint64_t i = 0; i < plan.splits.maps(); ++i) {
    const Split split = plan.splits.split(i);
    const Chunk& chunk = split.chunks.front();
    if (chunk.length == chunk.file->size) continue;
    context.skipped = {};
    const std::unique_ptr<RecordReader> reader = plan.format->open(chunk, context);
    Record record;
    if (!reader->next(record) || (context.skipped.headers > 0 && !reader->next(record)))
      return true;
  }
  return false;
}

// Whether the job, and not the size of a split, decides what each map reads.
bool has_fixed_splits(const Step& step) {
  const InputFile plain_file;
  return step.sizes.no_split || !step.format->can_split(plain_file) ||
         step.format->cutting() == Cutting::by_lines;
}

void cut_at(std::uint64_t size, Step& step) {
  step.maps.reset();
  step.sizes.planner = Planner::mapreduce;
  for (const std::string_view key : {keys::min_split, keys::max_split, keys::block_size})
    step.set_size(key, static_cast<std::int64_t>(size));
}

class Checker {
 public:
  Checker(const Command& command, const CheckOptions& options, const std::stop_token& stop)
      : command_(command),
        options_(options),
        stop_(stop),
        steps_(steps_of(command)),
        reruns_(steps_.all.back().resources, stop) {
    for (Step& step : steps_.all) step.is_classic = true;
    // A format of the job's own may start each part with a header.
    steps_.all.back().output.is_file = command.spec.output_format != nullptr;
  }

  Verdict run() && {
    refuse_pipes(plan_job(steps_.all.front()).splits, "a check");
    if (!options_.expected.empty()) reruns_.sort("expected", {.inputs = {options_.expected}});
    run_as_given();
    if (!options_.expected.empty())
      verdict_.add(Varied::expected, "in " + printable(options_.expected),
                   compare_with("expected"));
    // If two equal runs differ, no other difference means anything.
    if (attempt(Varied::nothing, "in a second run", steps_.all.front()) == Outcome::agrees) {
      for (index_ = 0; index_ < steps_.all.size(); ++index_) vary_step();
    }
    return std::move(verdict_);
  }

 private:
  enum class Outcome { agrees, differs, was_not_run };
  struct SkipVariation {
  };  // thrown if a variation changes nothing, or could not happen on a cluster

  std::vector<JobResult> run_into(std::string_view answer, const Steps& steps,
                                  const Reruns::Watch& watch) const {
    std::vector<JobResult> results = reruns_.run("output", steps, watch);
    reruns_.sort(answer, {.inputs = {reruns_.path_of("output")}, .binary = true});
    return results;
  }

  Disagreement compare_with(std::string_view name) const {
    Tolerance tolerance = options_.tolerance;
    tolerance.noise = noise_;
    tolerance.covers_tiny_numbers = name != "expected";
    return reruns_.compare("given", name, tolerance);
  }

  void run_as_given() {
    std::vector<EmittedRecords> emitted(steps_.all.size());
    Progress messages(false, true);
    given_ = run_into("given", steps_, [&](const Step& step) -> std::vector<Observer*> {
      return {&messages, &emitted[step.index.value_or(0)]};
    });
    // A result is rounding noise only if it is far smaller than the numbers that it came from.
    noise_ = std::min(noise_, emitted.front().smallest_number / 1000);
    for (std::size_t i = 0; i < given_.size(); ++i) {
      const JobPlan& plan = *given_[i].plan;
      const Counters& counters = given_[i].counters;
      const std::string_view problem =
          counters[Counter::map_input_records] == 0       ? "there are no records to map"
          : counters[Counter::map_output_records] == 0    ? "the mapper printed or emitted nothing"
          : plan.reduces == 0                             ? ""
          : counters[Counter::reduce_input_records] == 0  ? "the combiner wrote nothing"
          : counters[Counter::reduce_output_records] == 0 ? "the reducer wrote nothing"
                                                          : "";
      if (!problem.empty()) {
        return verdict_.add_doubt(fmt::format(
            "{}{}, so there is nothing to compare. Check that each function yields its results "
            "(a Streaming command prints them), or give other input.",
            plan.name(": "), problem));
      }
      if (plan.is_streaming && !plan.traits.can_slice_map && plan.reduces > 0 &&
          !emitted[i].has_values) {
        verdict_.warn(
            plan.name(": ") +
            "the mapper printed no tab or other separator before a value, so each whole line is a "
            "key.");
      }
    }
  }

  // Runs the job with `changed` in place of the step that is being varied, and compares the
  // answers. `how` describes the change. If the number of maps changes too, that is added to it.
  Outcome attempt(Varied varied, std::string how, const Step& changed) {
    Steps steps = steps_;
    steps.all[index_] = changed;
    const auto look = [&](const Step& step) -> std::vector<Observer*> {
      if (step.index.value_or(0) != index_ || varied == Varied::nothing) return {};
      const JobPlan plan = plan_job(step);
      if (plan.splits.maps() != given_[index_].maps) {
        if (has_split_without_records(plan)) throw SkipVariation();
        how += (how.empty() ? "with " : " and ") + count_of(plan.splits.maps(), "map");
      }
      if (how.empty()) throw SkipVariation();
      if (step.index) how += " in " + step.name();
      return {};
    };
    try {
      run_into("varied", steps, look);
    } catch (const SkipVariation&) {
      return Outcome::was_not_run;
    } catch (const Error& error) {
      if (stop_.stop_requested()) throw;
      verdict_.add_failure(varied, how, error.what());
      return Outcome::differs;
    }
    const Disagreement difference = compare_with("varied");
    verdict_.add(varied, how, difference);
    return difference.size() == 0 ? Outcome::agrees : Outcome::differs;
  }

  // If the job gives the same answer without its combiner, the other variations run without it.
  // Otherwise a faulty combiner would look like a fault of the mapper or the reducer.
  void vary_step() {
    const Step& given = steps_.all[index_];
    const bool has_combiner = given.reduces > 0 && (given.traits.combines || given.traits.folds);
    Step plain = given;
    plain.drop_combiner();
    const bool is_plain =
        has_combiner && attempt(Varied::combiner, "with no combiner", plain) == Outcome::agrees;
    if (!is_plain) plain = given;
    if (has_combiner && given.traits.combines) vary_combiner(given);

    vary_maps(plain, is_plain);
    if (given.reduces == 0) return;
    vary_reduces(plain);
    if (command_.keeps_value_order) return;
    vary_order(plain);
    if (is_plain && given.traits.combines) vary_order(given);
  }

  void vary_combiner(const Step& step) {
    const JobResult& given = given_[index_];
    const std::uint64_t records = given.counters[Counter::map_output_records];
    for (const std::uint64_t pieces : {2, 5}) {
      const std::uint64_t every = records / pieces + 1;
      attempt(Varied::combiner, "with the combiner run after every " + count_of(every, "record"),
              with_combiner_every(step, every));
    }
    attempt(Varied::combiner, "with the combiner run twice", with_combiner_twice(step));
  }

  void vary_maps(Step plain, bool has_lost_combiner) {
    const Plan& input = given_[index_].plan->splits;
    if (has_fixed_splits(plain) || input.files().empty()) return;
    const std::uint64_t largest = std::ranges::max(input.files(), {}, &InputFile::size).size;
    bool was_varied = false;
    for (const std::uint64_t pieces : {1, 2, 3, 4, 7, 19}) {
      const std::uint64_t size = largest / pieces + 1;
      if (pieces > 2 && input.total_bytes() / size > many_maps) break;
      cut_at(size, plain);
      const Outcome outcome = attempt(Varied::maps, "", plain);
      was_varied |= outcome != Outcome::was_not_run;
      if (outcome != Outcome::agrees || !has_lost_combiner) continue;
      Step combining = steps_.all[index_];
      cut_at(size, combining);
      attempt(Varied::combiner, "with the combiner", combining);
    }
    if (was_varied || index_ > 0 || plain.has_own_format) return;
    const std::string why =
        "the input could not be cut into other maps. Give an uncompressed file with more records.";
    // A map that keeps nothing from record to record cannot depend on where its split starts. And
    // a file that is only too short to cut has no records that the check has missed.
    const auto can_split = [&](const InputFile& file) { return plain.format->can_split(file); };
    plain.traits.can_slice_map || std::ranges::all_of(input.files(), can_split)
        ? verdict_.warn(why)
        : verdict_.add_doubt(why);
  }

  // Tries only more reduces, since a job's own partitioner may need as many as it was given.
  void vary_reduces(Step step) {
    const std::uint32_t given = step.reduces;
    if (step.top || (given == 1 && step.settings.is_set(keys::reduces))) return;
    for (const std::uint32_t more : {1, 2, 6}) {
      step.reduces = std::min<std::int64_t>(given + more, max_reduces);
      step.settings.set(keys::reduces, step.reduces);
      attempt(Varied::reduces, "with " + count_of(step.reduces, "reduce"), step);
    }
  }

  void vary_order(const Step& step) {
    attempt(Varied::value_order, "with each key's values reversed",
            with_value_order(step, ValueOrder::reversed));
    attempt(Varied::value_order, "with each key's values shuffled",
            with_value_order(step, ValueOrder::shuffled));
  }

  const Command& command_;
  const CheckOptions& options_;
  std::stop_token stop_;
  Steps steps_;
  Reruns reruns_;
  std::vector<JobResult> given_;
  std::size_t index_ = 0;  // of the step that is being varied
  double noise_ = Tolerance().noise;
  Verdict verdict_;
};

}  // namespace

void CheckOptions::add_to(CommandLine& line) {
  line.add("Checking",
           {{"expect", "PATH", "the expected output: a file, or a job's output folder",
             [this](const std::string& path) {
               if (path.empty()) throw UsageError("--expect is empty. Name a PATH.");
               expected = path;
             }},
            {"tolerance", "X", "the relative tolerance for numbers in values (default: 1e-9)",
             [this](std::string_view text) {
               tolerance.share = to_number<double>(text).value_or(-1);
               if (std::isnan(tolerance.share) || tolerance.share < 0 || tolerance.share >= 1)
                 throw UsageError(fmt::format(
                     "--tolerance {} is not a share. Give a number from 0 up to 1, such as 1e-6.",
                     printable(text)));
               tolerance.covers_integers = true;
             }}});
}

int check(Command& command, const std::function<void()>& prepare) {
  CheckOptions options;
  command.is_checked = true;
  prepare_for_reruns(command, "a check", {"--report", "--fail"},
                     [&](CommandLine& line) { options.add_to(line); });
  Verdict verdict;
  try {
    prepare();
    const StopOnSignal signals;
    verdict = Checker(command, options, signals.token()).run();
  } catch (const Error& error) {
    verdict.add_failure(Varied::as_given, "as it was given", error.what());
    if (command.json) print_verdict(verdict.json());
    throw;
  }
  print_verdict(command.json ? verdict.json() : verdict.text());
  return verdict.has_passed() ? 0 : 1;
}

}  // namespace splitmr
