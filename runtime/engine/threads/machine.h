// What this process may use, after its CPU affinity, resource limits and control groups.
#pragma once

#include <cstdint>
#include <string>

namespace splitmr {

inline constexpr unsigned max_threads = 4096;

struct Machine {
  unsigned cores = 1;
  std::uint64_t memory = 0;
  std::uint64_t descriptors = 0;

  // Raises the soft limit on descriptors toward `wanted`, if the hard limit allows.
  void ask_for_descriptors(std::uint64_t wanted);

  // `root` is where to find proc/ and sys/.
  static Machine here(const std::string& root = "/");
};

}  // namespace splitmr
