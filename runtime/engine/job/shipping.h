// On a cluster every task parses the job's command line again, on a machine that lacks the files
// that it names. So whatever the parsing learns from the driver's machine goes through here. The
// driver notes each answer, and a task is given the same ones in the same order.
#pragma once

#include <splitmr/settings.h>

#include <functional>
#include <string>
#include <vector>

namespace splitmr {

using Answer = std::vector<std::string>;

struct Shipment {
  std::vector<Answer> answers;
  std::vector<std::string> files;  // on the driver: whole paths
  std::string folder;              // in a task: where their copies are, under the same paths
  std::size_t answers_given = 0;   // in a task
};

// Null unless this process is part of a job on a cluster.
inline Shipment* shipment = nullptr;

// What `find_out` returns. A task does not call it.
Answer once(const std::function<Answer()>& find_out);

// The path of a file or folder, or in a task that of its copy. That lies where any link leads,
// unless `keeps_name`, for which `path` must be whole.
std::string shipped(const std::string& path, bool keeps_name = false);

// Gives a task the settings that the driver has read from files.
void ship_settings(Settings& settings);

}  // namespace splitmr
