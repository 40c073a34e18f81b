// Reads Hadoop's XML configuration files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace splitmr {

struct Property {
  std::string name;
  std::string value;  // empty if there is none
  bool is_final = false;
  std::string file;
};

struct Configuration {
  std::vector<Property> properties;  // in the order written, with included files in their place
  std::vector<std::string> notices;
  std::uint64_t memory = 0;  // the most that reading and keeping these and earlier files takes
};

// `memory` is the job's budget, of which earlier files have `taken` some. Throws a UsageError that
// names the file, and the line if one is at fault.
Configuration read_configuration(const std::string& path, std::uint64_t memory,
                                 std::uint64_t taken);

}  // namespace splitmr
