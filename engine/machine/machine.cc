#include "engine/machine/machine.h"

#include <algorithm>
#include <cstdint>

#include "catalog/machine.h"
#include "engine/machine/host.h"

namespace fitmatrix {
namespace {

// Devices that share a host's memory gain none from each other.
int32_t MostTogether(const Device& device, int32_t devices_per_node) {
  if (!device.has_dedicated_memory()) return 1;
  return device.links.network_bytes_per_second > 0 ? kMaxDevicesInMachine
                                                   : devices_per_node;
}

// Unlike devices have no fabric in common. One that must be alone of its kind,
// as a laptop's is, may still have others beside it.
void JoinUnlikeDevices(Machine& machine) {
  const int32_t stated_node = machine.entry->devices_per_node();
  Links& joint = machine.links = {.devices_per_node = kMaxDevicesInMachine};
  machine.max_device_count = kMaxDevicesInMachine;
  for (const LikeDevices& group : machine.groups) {
    const Device& device = *group.device;
    const Links& own = device.links;
    int32_t count = 0;
    for (const LikeDevices& other : machine.groups) {
      if (other.device->node_rule == device.node_rule) count += other.count;
    }
    if (!device.has_dedicated_memory() ||
        count > MostTogether(device, stated_node > 0 ? stated_node
                                                     : own.devices_per_node)) {
      machine.max_device_count = 1;
      machine.limiting_device = &device;
    }
    if (own.network_bytes_per_second == 0) continue;
    joint.devices_per_node =
        std::min(joint.devices_per_node, own.devices_per_node);
    if (joint.network_bytes_per_second == 0 ||
        own.network_bytes_per_second < joint.network_bytes_per_second) {
      joint.network_bytes_per_second = own.network_bytes_per_second;
    }
  }
}

}  // namespace

Machine::Machine(const Device& device)
    : entry(&v1::Machine::default_instance()),
      groups({{.device = &device}}),
      largest(&device),
      pcie(PcieLinkOf(*device.entry)),
      links(device.links),
      max_device_count(MostTogether(device, links.devices_per_node)),
      limiting_device(&device) {}

Machine::Machine(const v1::CatalogFile& catalog, const v1::Machine& described,
                 absl::Span<const Device* const> devices)
    : Machine(*devices.front()) {
  entry = &described;
  const v1::Host& host = described.host();
  if (host.memory_gib() > 0)
    spare_host_gib = SpareHostGib(catalog, host.memory_gib());

  own_device_count = std::max(1, DeviceCountOf(described));
  if (!described.devices().empty()) groups.clear();
  for (int i = 0; i < described.devices_size(); ++i) {
    const v1::DeviceGroup& group = described.devices(i);
    const Device& device = *devices[i];
    groups.push_back({.device = &device, .count = group.count()});
    mixed |= &device != devices.front();
    if (device.entry->memory_gib() > largest->entry->memory_gib())
      largest = &device;
    const PcieLink link =
        PcieLinkOf(*device.entry, {.generation = host.pcie_generation(),
                                   .lane_count = group.pcie_lane_count()});
    if (i == 0 || link.bytes_per_second() < pcie.bytes_per_second())
      pcie = link;
  }

  if (mixed) JoinUnlikeDevices(*this);
  if (described.devices_per_node() > 0)
    links.devices_per_node = described.devices_per_node();
  if (!mixed) max_device_count = MostTogether(*largest, links.devices_per_node);
  links.pcie_bytes_per_second = pcie.bytes_per_second();
}

double Machine::UsableGib(int32_t asked_count) const {
  double gib = 0;
  for (const LikeDevices& group : groups)
    gib += group.device->memory.gib * CountIn(group, asked_count);
  return gib;
}

double Machine::Total(double (v1::Hardware::*figure)() const,
                      int32_t device_count) const {
  double total = 0;
  for (const LikeDevices& group : groups) {
    const double each = (group.device->entry->*figure)();
    if (each == 0) return 0;
    total += each * CountIn(group, device_count);
  }
  return total;
}

}  // namespace fitmatrix
