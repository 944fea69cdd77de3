// The formats are those of cgroups(7), proc(5) and the kernel's guides to each
// version. /proc/self/cgroup gives the group in each hierarchy, and mountinfo
// says where, and from which group down, that hierarchy can be seen.

#include "server/core/container.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "tbb/info.h"

namespace fitmatrix {
namespace {

using std::filesystem::path;

bool ListsController(absl::string_view list, absl::string_view controller) {
  return absl::c_linear_search(absl::StrSplit(list, ','), controller);
}

// The process's group for `controller`, which is empty for version 2.
std::optional<path> OwnGroup(const path& root, absl::string_view controller) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3 && ListsController(fields[1], controller))
      return fields[2];
  }
  return std::nullopt;
}

// The folders of that group and of those above it.
std::vector<path> GroupFolders(const path& root, absl::string_view controller) {
  const std::optional<path> group = OwnGroup(root, controller);
  std::ifstream file(root / "proc/self/mountinfo");
  for (std::string line; group.has_value() && std::getline(file, line);) {
    // ID PARENT DEVICE TOP MOUNT_POINT OPTIONS... - TYPE SOURCE CONTROLLERS
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (controller.empty()
            ? type != "cgroup2"
            : type != "cgroup" || !ListsController(fields.back(), controller)) {
      continue;
    }
    std::vector<path> folders = {root / path(fields[4]).relative_path()};
    for (const path& step : group->lexically_relative(fields[3])) {
      if (step == "." || step == "..") break;
      folders.push_back(folders.back() / step);
    }
    return folders;
  }
  return {};
}

// Returns 0 for "max", as for a missing file.
int64_t NumberIn(const path& file, int position = 0) {
  std::ifstream words(file);
  int64_t number = 0;
  for (int i = 0; i <= position; ++i) {
    if (!(words >> number)) return 0;
  }
  return number;
}

}  // namespace

ContainerLimits ReadContainerLimits(const path& root) {
  ContainerLimits limits;
  const auto limit_cpu = [&](int64_t quota_us, int64_t period_us) {
    if (quota_us <= 0 || period_us <= 0) return;
    const double count =
        static_cast<double>(quota_us) / static_cast<double>(period_us);
    limits.cpu_count = std::min(count, limits.cpu_count.value_or(count));
  };
  const auto limit_memory = [&](int64_t bytes) {
    // Version 1 writes no limit as nearly the largest number.
    if (bytes <= 0 || bytes >= int64_t{1} << 62) return;
    limits.memory_bytes = std::min(bytes, limits.memory_bytes.value_or(bytes));
  };
  for (const path& folder : GroupFolders(root, "")) {
    limit_cpu(NumberIn(folder / "cpu.max"), NumberIn(folder / "cpu.max", 1));
    limit_memory(NumberIn(folder / "memory.max"));
    limit_memory(NumberIn(folder / "memory.high"));
  }
  for (const path& folder : GroupFolders(root, "cpu")) {
    limit_cpu(NumberIn(folder / "cpu.cfs_quota_us"),
              NumberIn(folder / "cpu.cfs_period_us"));
  }
  for (const path& folder : GroupFolders(root, "memory"))
    limit_memory(NumberIn(folder / "memory.limit_in_bytes"));
  return limits;
}

const ContainerLimits& OwnContainerLimits() {
  static const ContainerLimits limits = ReadContainerLimits("/");
  return limits;
}

int UsableCpuCount(const ContainerLimits& limits) {
  const double core_count = tbb::info::default_concurrency();
  return static_cast<int>(
      std::min(core_count, std::ceil(limits.cpu_count.value_or(core_count))));
}

int64_t UsableMemoryBytes(const ContainerLimits& limits) {
  const int64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(installed, limits.memory_bytes.value_or(installed));
}

}  // namespace fitmatrix
