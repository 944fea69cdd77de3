// What the process's container allows it: the limits of its control groups,
// version 1 or 2, as Docker, Kubernetes and systemd set them.

#ifndef FITMATRIX_SERVER_CORE_CONTAINER_H_
#define FITMATRIX_SERVER_CORE_CONTAINER_H_

#include <cstdint>
#include <filesystem>
#include <optional>

namespace fitmatrix {

// Each is the least of a group's own and those of the groups above it, and is
// unset where there is none, or none can be read.
struct ContainerLimits {
  std::optional<double> cpu_count;  // Seconds of CPU a second.
  std::optional<int64_t> memory_bytes;
};

// `root` is where /proc and /sys are.
ContainerLimits ReadContainerLimits(const std::filesystem::path& root);

// This process's, which are read only once.
const ContainerLimits& OwnContainerLimits();

// The cores that the process may run on, or its quota rounded up if that is
// less.
int UsableCpuCount(const ContainerLimits& limits);

// The computer's memory, or the container's limit if that is less.
int64_t UsableMemoryBytes(const ContainerLimits& limits);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_CONTAINER_H_
