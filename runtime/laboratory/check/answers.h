// Whether two outputs are the same answer. The order of lines and of a JSON object's members, blank
// lines and trailing tabs do not count, and numbers have a tolerance. Both are sorted on disk, so
// they may have any size.
#pragma once

#include "engine/job/step.h"

namespace splitmr {

struct Tolerance {
  double share = 1e-9;
  bool covers_integers = false;
  // A sum that cancels leaves only its rounding error. So a number below `noise` agrees with 0,
  // and under `covers_tiny_numbers` with any other such number.
  double noise = 1e-9;
  bool covers_tiny_numbers = false;
};

struct Disagreement {
  // The lines that only one answer has: how many, and the first few.
  struct Side {
    std::uint64_t count = 0;
    std::vector<std::string> lines;
  };
  Side first;
  Side second;

  std::uint64_t size() const { return first.count + second.count; }
};

// The least magnitude among the numbers in `text` that are not 0; infinity if there is none.
double smallest_number_in(std::string_view text);

// Sorts the lines of spec.inputs into the file spec.output, so that lines that agree meet.
void sort_answer(JobSpec spec);

// Takes two such files.
Disagreement compare_answers(const std::string& first, const std::string& second,
                             Tolerance tolerance);

}  // namespace splitmr
