// One run of the engine at random: its lines, files, pipes, codecs, splits, threads and buffers.
#pragma once

#include <splitmr/detail/compress.h>

#include <list>
#include <random>

#include "engine/driver.h"
#include "scratch.h"
#include "trial_jobs.h"

using Lines = std::vector<std::string>;

inline std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

template <class Job>
splitmr::JobResult run_on_engine(const Job& job, const splitmr::JobSpec& spec,
                                 const splitmr::RunControl& control) {
  const splitmr::Step step = make_step(splitmr::make_program(job), spec);
  return run_plan(std::make_shared<splitmr::JobPlan>(plan_splits(step, list_files(step))), control);
}

class Trial {
  using Codec = splitmr::Codec;

 public:
  explicit Trial(unsigned seed) : random_(seed) {
    // Few letters and long shared starts make equal keys and near ties common.
    const std::string starts[] = {"", "", "", "1234567", "0123456789abcdef", std::string(60, 'x')};
    const std::string_view letters("ab\0\xFF", pick(1, 4));
    for (lines.resize(pick(0, 3) == 0 ? pick(0, 4) : pick(0, 250)); std::string & line : lines) {
      for (std::size_t words = pick(0, 4); words > 0; --words) {
        line += starts[pick(0, 5)];
        for (std::size_t n = pick(0, 3); n > 0; --n) line += letters[pick(0, letters.size() - 1)];
        line += words > 1 ? " " : "";
      }
    }
    deal_lines();
    spec.sync = false;
    spec.threads = pick(0, 9) == 0 ? pick(5, 64) : pick(1, 4);
    spec.memory = std::uint64_t{16} << 30;
    spec.classic = pick(0, 3) == 0;
    spec.settings.set(splitmr::keys::max_split, pick(20, 1 << pick(5, 14)));
    spec.settings.set(splitmr::keys::reduces, pick(0, 1) == 0    ? 1
                                              : pick(0, 30) == 0 ? 300
                                                                 : pick(2, 6));
    control.tune = [this](splitmr::Budget& budget) { shrink(budget); };
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() = default;

  template <class Job>
  Job job() const {
    Job made;
    if constexpr (std::derived_from<Job, Stamping>)
      made.uses_offsets = sources_.size() == 1 && sources_[0].codec != Codec::bzip2;
    return made;
  }

  template <class Job>
  std::vector<std::string> parts(const std::string& name = "out") {
    std::list<FullPipe> pipes;
    spec.inputs.clear();
    for (const Source& source : sources_) {
      const std::string file =
          "in" + std::to_string(spec.inputs.size()) + std::string(codec_suffix(source.codec));
      spec.inputs.push_back(source.is_pipe ? pipes.emplace_back(source.bytes).path()
                                           : scratch_.write(file, source.bytes));
    }
    spec.output = scratch_.path(name);
    result = run_on_engine(job<Job>(), spec, control);
    std::vector<std::string> all;
    all.reserve(result.parts.size());
    for (const std::string& path : result.parts) {
      all.push_back(scratch_.read(path.substr(scratch_.path().size())));
    }
    return all;
  }

  Lines lines;
  splitmr::JobSpec spec;
  splitmr::RunControl control;
  splitmr::JobResult result;

 private:
  struct Source {
    std::string bytes;
    Codec codec;
    bool is_pipe;
  };

  void deal_lines() {
    auto next = lines.begin();
    for (std::size_t left = pick(0, 1) == 0 ? 1 : pick(2, 5); left > 0; --left) {
      const auto end = left == 1 ? lines.end() : next + pick(0, lines.end() - next);
      const std::string text = joined({std::exchange(next, end), end});
      const Codec codec = pick(0, 1) == 0 ? Codec::none : static_cast<Codec>(pick(1, 5));
      sources_.push_back(
          {codec == Codec::none ? text : compress(codec, {.text = text, .is_last = true}), codec,
           codec != Codec::deflate && pick(0, 3) == 0});
    }
  }

  void shrink(splitmr::Budget& budget) {
    for (std::size_t* bytes :
         {&budget.read_buffer, &budget.group_table, &budget.combiner_buffer, &budget.output_buffer,
          &budget.output_queue, &budget.batch_bytes, &budget.range_bytes}) {
      if (*bytes != 0) *bytes = size(1);
    }
    budget.slice_bytes = size(20);
    budget.totals = {.front_table = size(1),
                     .buckets = std::size_t{1} << pick(0, 3),
                     .block = std::size_t{256} << pick(0, 3),
                     .first_fold = size(1),
                     .most = size(1)};
    budget.shuffle.sort_buffer = size(200);
    budget.shuffle.runs_in_memory = pick(0, 2) == 0 ? spec.memory : size(1) * 8;
    budget.shuffle.index_stride = size(1) / 8 + 1;
    budget.shuffle.fan_in = pick(2, 9);
  }

  std::size_t pick(std::size_t least, std::size_t most) {
    return least + random_() % (most - least + 1);
  }
  std::size_t size(std::size_t least) { return least + pick(0, 1 << pick(2, 13)); }

  std::mt19937 random_;
  Scratch scratch_;
  std::vector<Source> sources_;
};
