#include "engine/machine/architecture.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"

namespace fitmatrix {

const v1::Architecture& FindArchitecture(const v1::CatalogFile& catalog,
                                         const v1::Hardware& hardware) {
  for (const v1::Architecture& candidate : catalog.architectures()) {
    if (candidate.id() == hardware.architecture()) return candidate;
  }
  const bool is_cpu = hardware.segment() == v1::SEGMENT_CPU ||
                      hardware.memory_kind() == v1::MEMORY_KIND_SYSTEM;
  const auto closeness = [&](const v1::Architecture& candidate) {
    return std::array{
        absl::EqualsIgnoreCase(candidate.id(), hardware.architecture()),
        candidate.vendor_default(),
        is_cpu == (candidate.memory_kind() == v1::MEMORY_KIND_SYSTEM),
        absl::EqualsIgnoreCase(candidate.vendor(), hardware.vendor())};
  };
  return *std::ranges::max_element(catalog.architectures(), {}, closeness);
}

v1::MemoryKind MemoryKindOf(const v1::Hardware& hardware,
                            const v1::Architecture& architecture) {
  return hardware.memory_kind() != v1::MEMORY_KIND_UNSPECIFIED
             ? hardware.memory_kind()
             : architecture.memory_kind();
}

}  // namespace fitmatrix
