// Compares two outputs of a job, of any size: either byte for byte, or as answers.
//
// Between answers, the order of lines and of a JSON object's members, empty lines and trailing tabs
// do not count, and numbers have a tolerance.
#pragma once

#include "engine/job/step.h"

namespace splitmr {

struct Difference {
  std::uint64_t line = 1;
  // That line in each output, around the first byte that differs. Printable.
  std::string first;
  std::string second;
};

// Compares two lists of parts byte for byte, each decompressed and joined.
std::optional<Difference> first_difference(const std::vector<std::string>& first,
                                           const std::vector<std::string>& second);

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

// Sorts the lines of spec.inputs into the file spec.output, so that lines that agree are
// neighbours.
void sort_answer(JobSpec spec);

// Compares two files that sort_answer() wrote.
Disagreement compare_answers(const std::string& first, const std::string& second,
                             Tolerance tolerance);

}  // namespace splitmr
