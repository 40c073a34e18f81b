// Tests the job on a few lines, with no files and no threads.
#include "job.h"

#include <iostream>

int main() try {
  const std::vector<std::string> expected = {"be\t2", "not\t1", "or\t1", "to\t2"};
  const std::vector<std::string> output =
      splitmr::run_sequential(Job(), {"to be or", "", "not\tto  be"});
  if (output == expected) return 0;

  std::cerr << "The job wrote something unexpected:\n";
  for (const std::string& line : output) std::cerr << line << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << "The job failed: " << error.what() << '\n';
  return 1;
}
