// The inner loops, each alone. Most read the file that SPLITMR_BENCH_TEXT names:
//
//   cmake --preset release -DSPLITMR_BENCHMARKS=ON && cmake --build build
//   SPLITMR_BENCH_TEXT=prose.txt build/bench/micro
#include <benchmark/benchmark.h>
#include <splitmr/splitmr.h>

#include <cstdlib>

#include "engine/shuffle/merger.h"
#include "engine/shuffle/sort_buffer.h"
#include "examples/word_count.h"

namespace {

const std::string& text() {
  static const std::string whole_lines = [] {
    const char* path = std::getenv("SPLITMR_BENCH_TEXT");
    std::string bytes(32 << 20, '\0');
    bytes.resize(splitmr::File::open(path != nullptr ? path : "/usr/share/common-licenses/GPL-3")
                     .read_at(0, bytes));
    return bytes.substr(0, bytes.rfind('\n') + 1);
  }();
  return whole_lines;
}

void count_bytes(benchmark::State& state) {
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text().size()));
}

// Every `step`th line, from the `first`.
splitmr::SortBuffer buffer_of_lines(std::size_t first, std::size_t step) {
  splitmr::SortBuffer buffer(std::size_t{2} << 30, 0);
  std::size_t index = 0;
  for (std::string_view rest = text(); !rest.empty();) {
    const std::string_view line = splitmr::take_line(rest);
    if (index++ % step == first) buffer.add(0, line, "");
  }
  return buffer;
}

void tokenise(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) {
    std::size_t letters = 0;
    for (const std::string_view word : splitmr::words(text())) letters += word.size();
    benchmark::DoNotOptimize(letters);
  }
  count_bytes(state);
}

void tokenise_and_fold(benchmark::State& state) {
  struct Nowhere : splitmr::TotalSink {
    void take(std::string_view /*key*/, const char* /*total*/) override {}
  } nowhere;
  splitmr::Totals totals(splitmr::make_program(WordCount())->fold_type(), {.front_table = 4 << 20,
                                                                           .buckets = 256,
                                                                           .block = 32 << 10,
                                                                           .first_fold = 256 << 10,
                                                                           .most = 4 << 20});
  splitmr::detail::FrontTable<std::string_view, std::int64_t, splitmr::Sum> table(totals, nowhere);
  for ([[maybe_unused]] auto round : state) {
    for (const std::string_view word : splitmr::words(text())) table.add(word, 1);
  }
  count_bytes(state);
}

void sort_lines(benchmark::State& state) {
  splitmr::SortBuffer buffer = buffer_of_lines(0, 1);
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(buffer.sort().data());
  count_bytes(state);
}

// Lines that share ever longer starts, longest first. Bytes per second should not fall with size.
void sort_staircase(benchmark::State& state) {
  splitmr::SortBuffer buffer(std::size_t{2} << 30, 0);
  for (std::int64_t i = state.range(0); i > 0; --i) {
    buffer.add(0, std::string(15 * i, 'a') + 'b', "");
  }
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(buffer.sort().data());
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(buffer.bytes()));
}

void merge_lines(benchmark::State& state) {
  std::vector<splitmr::Run> runs(state.range(0));
  std::vector<splitmr::RunSegment> segments;
  for (splitmr::Run& run : runs) {
    splitmr::SortBuffer buffer = buffer_of_lines(segments.size(), runs.size());
    splitmr::RunWriter writer(buffer.bytes(), 16 << 10);
    for (const splitmr::SortEntry& entry : buffer.sort())
      writer.add(splitmr::read_stored(entry.record));
    run = writer.finish();
    segments.push_back({&run, 0, run.size});
  }
  for ([[maybe_unused]] auto round : state) {
    splitmr::Merger merger(segments, 0, 0, {});
    while (const splitmr::Shuffled* record = merger.next()) benchmark::DoNotOptimize(record);
  }
  count_bytes(state);
}

BENCHMARK(tokenise)->Unit(benchmark::kMillisecond);
BENCHMARK(tokenise_and_fold)->Unit(benchmark::kMillisecond);
BENCHMARK(sort_lines)->Unit(benchmark::kMillisecond);
BENCHMARK(sort_staircase)->Arg(1000)->Arg(3162)->Unit(benchmark::kMillisecond);
BENCHMARK(merge_lines)->Arg(2)->Arg(16)->Unit(benchmark::kMillisecond);

}  // namespace

BENCHMARK_MAIN();
