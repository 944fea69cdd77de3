// One value of the hardware axis: devices, and the host around them.

#ifndef FITMATRIX_ENGINE_MACHINE_MACHINE_H_
#define FITMATRIX_ENGINE_MACHINE_MACHINE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "engine/machine/device.h"
#include "engine/machine/links.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/machine.pb.h"

namespace fitmatrix {

// Neighbours in a machine that are the same device.
struct LikeDevices {
  const Device* device = nullptr;
  int32_t count = 1;
};

// A view: the constructors' arguments must outlive it.
struct Machine {
  // A bare device, which leaves its count and its host to a request's options.
  explicit Machine(const Device& device);
  // `described` must be complete (see CompleteMachine). `devices` has one for
  // each of its groups, or else its processor alone.
  Machine(const v1::CatalogFile& catalog, const v1::Machine& described,
          absl::Span<const Device* const> devices);

  bool is_bare() const { return own_device_count == 0; }
  // Whether it is a computer with no device but its processor.
  bool is_host_alone() const { return !is_bare() && entry->devices().empty(); }
  // What it has where a request's options give `asked_count`.
  int32_t DeviceCount(int32_t asked_count) const {
    return is_bare() ? asked_count : own_device_count;
  }
  // Of those, the ones in `group`.
  int32_t CountIn(const LikeDevices& group, int32_t asked_count) const {
    return is_bare() ? asked_count : group.count;
  }

  // The memory that a runtime can use on them all.
  double UsableGib(int32_t asked_count) const;

  // Returns the sum of a figure of v1::Hardware over `device_count` devices, or
  // 0 if it is not known of some.
  double Total(double (v1::Hardware::*figure)() const,
               int32_t device_count) const;

  // Whether some device's rates have `doubt`.
  bool HasRates(bool PeakRates::* doubt) const {
    return absl::c_any_of(groups, [&](const LikeDevices& group) {
      return group.device->rates.*doubt;
    });
  }

  // Its entry's, or a bare device's.
  const std::string& id() const {
    return is_bare() ? largest->entry->id() : entry->id();
  }
  const std::string& name() const {
    return is_bare() ? largest->entry->name() : entry->name();
  }

  const v1::Machine* entry;  // Empty for a bare device.
  // In the order that a runtime numbers them. A bare device is one group of
  // one.
  absl::InlinedVector<LikeDevices, 1> groups;
  const Device* largest;         // The first that has the most memory.
  int32_t own_device_count = 0;  // 0 for a bare device.
  bool mixed = false;            // Whether its devices differ.

  // What the system leaves of the host's memory, if that is stated.
  std::optional<double> spare_host_gib;
  PcieLink pcie;  // The slowest that any device has.
  Links links;    // Those that all its devices have.
  // The most devices that can work together, and the device that sets it.
  int32_t max_device_count = 1;
  const Device* limiting_device;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_MACHINE_MACHINE_H_
