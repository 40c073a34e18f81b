#include "engine/threads/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace splitmr {
namespace {

// The numbers at the start of a file. "max" and -1, which mean no limit, give none.
std::vector<std::uint64_t> numbers_in(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::uint64_t> numbers;
  for (std::int64_t number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

// Versions 2 and 1 of control groups name the same limits differently.
void obey_group(const std::string& folder, Machine& machine) {
  for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
    for (const std::uint64_t limit : numbers_in(folder + name)) {
      machine.memory = std::min(machine.memory, limit);
    }
  }
  std::vector<std::uint64_t> share;  // so much time in each period of so much
  for (const char* name : {"/cpu.max", "/cpu.cfs_quota_us", "/cpu.cfs_period_us"}) {
    std::ranges::copy(numbers_in(folder + name), std::back_inserter(share));
  }
  if (share.size() == 2) {
    machine.cores = std::min<std::uint64_t>(machine.cores, (share[0] + share[1] - 1) / share[1]);
  }
}

void obey_groups(const std::string& root, Machine& machine) {
  std::ifstream groups(root + "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory" && controllers != "cpu" &&
        controllers != "cpu,cpuacct") {
      continue;
    }
    const std::string top = (root + "sys/fs/cgroup/").append(controllers);
    for (; path.find('/') != std::string::npos; path.erase(path.rfind('/'))) {
      if (path != "/") obey_group(top + path, machine);
    }
    obey_group(top, machine);
  }
}

std::uint64_t limit_of(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

}  // namespace

void Machine::ask_for_descriptors(std::uint64_t wanted) {
  rlimit limit{};
  if (wanted <= descriptors || getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::min<rlim_t>(wanted, limit.rlim_max);
  if (setrlimit(RLIMIT_NOFILE, &limit) == 0) descriptors = limit.rlim_cur;
}

Machine Machine::here(const std::string& root) {
  cpu_set_t allowed;
  const bool has_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const std::uint64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  Machine machine{
      static_cast<unsigned>(has_affinity ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN)),
      std::min({installed, limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)}), limit_of(RLIMIT_NOFILE)};
  obey_groups(root, machine);
  return machine;
}

}  // namespace splitmr
