#include "engine/advice/cell_changes.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "catalog/index_of_id.h"
#include "engine/machine/host.h"
#include "engine/request/token_counts.h"

namespace fitmatrix {
namespace {

void ForgetRequestSizes(v1::Options& options) {
  options.clear_cached_tokens();
  options.clear_prompt_tokens();
  options.clear_output_tokens();
}

v1::Machine PartsOf(const v1::Machine& machine) {
  v1::Machine parts;
  *parts.mutable_devices() = machine.devices();
  if (machine.has_host()) *parts.mutable_host() = machine.host();
  parts.set_devices_per_node(machine.devices_per_node());
  return parts;
}

// Parts that contradict each other leave the cell as it is.
Cell WithParts(const PreparedCatalog& catalog, Cell cell, v1::Machine parts,
               CustomEntries& machines) {
  const absl::StatusOr<const PreparedMachine*> made =
      machines.Add(catalog, "machine", std::move(parts), cell);
  if (made.ok()) cell.MoveTo(**made, 1);
  return cell;
}

}  // namespace

Cell WithQuant(Cell cell, int quant) {
  if (quant != cell.quant) cell.file_gib = 0;
  cell.quant = quant;
  return cell;
}

Cell WithWorkload(Cell cell, int workload) {
  if (workload != cell.workload) ForgetRequestSizes(cell.options);
  cell.workload = workload;
  return cell;
}

Cell WithAutomaticPlacement(Cell cell) {
  cell.options.clear_gpu_layers();
  cell.options.clear_cpu_moe_layers();
  return cell;
}

Cell WithContext(Cell cell, int32_t context_tokens) {
  if (LeastContext(cell.options) > context_tokens) {
    ForgetRequestSizes(cell.options);
  }
  cell.options.set_context_tokens(context_tokens);
  return cell;
}

Cell WithDeviceCount(const PreparedCatalog& catalog, Cell cell, int32_t count,
                     CustomEntries& machines) {
  const Machine& machine = *cell.machine;
  if (count != cell.options.device_count()) cell.options.clear_parallel();
  if (machine.is_bare()) cell.options.set_device_count(count);
  if (machine.entry->devices().empty() ||
      (count == machine.own_device_count && !machine.mixed))
    return cell;
  int largest = 0;
  while (machine.groups[largest].device != machine.largest) ++largest;
  v1::Machine parts = PartsOf(*machine.entry);
  parts.clear_devices();
  *parts.add_devices() = machine.entry->devices(largest);
  parts.mutable_devices(0)->set_count(count);
  return WithParts(catalog, std::move(cell), std::move(parts), machines);
}

Cell WithHostMemory(const PreparedCatalog& catalog, Cell cell,
                    double installed_gib, const v1::HostClass* new_class,
                    CustomEntries& machines) {
  if (new_class != nullptr) {
    cell.options.set_host_bandwidth_gb_per_second(
        new_class->bandwidth_gb_per_second());
  }
  if (cell.machine->is_bare()) {
    cell.options.set_host_memory_gib(
        SpareHostGib(catalog.contents(), installed_gib));
    return cell;
  }
  cell.options.clear_host_memory_gib();
  v1::Machine parts = PartsOf(*cell.machine->entry);
  if (new_class != nullptr) parts.clear_host();
  parts.mutable_host()->set_memory_gib(installed_gib);
  return WithParts(catalog, std::move(cell), std::move(parts), machines);
}

Cell WithAddedCard(const PreparedCatalog& catalog, Cell cell,
                   const v1::Hardware& card, CustomEntries& machines) {
  v1::Machine parts = PartsOf(*cell.machine->entry);
  if (cell.machine->is_bare()) {
    const v1::Hardware& owned = *cell.device().entry;
    const auto& known = catalog.contents().hardware();
    const int index = IndexOfId(known, owned.id());
    v1::DeviceGroup& group = *parts.add_devices();
    group.set_count(cell.options.device_count());
    if (index != kNoIndex && &known[index] == &owned) {
      group.set_hardware(owned.id());
    } else {
      *group.mutable_custom_hardware() = owned;
    }
  }
  parts.add_devices()->set_hardware(card.id());
  auto& groups = *parts.mutable_devices();
  std::rotate(groups.pointer_begin(), groups.pointer_end() - 1,
              groups.pointer_end());
  cell.options.clear_parallel();
  return WithParts(catalog, std::move(cell), std::move(parts), machines);
}

Cell AsResolved(const EvaluatedCell& current) {
  const v1::Options& options = current.options();
  Cell cell = current.cell;
  cell.options.set_context_tokens(options.context_tokens());
  cell.options.set_cached_tokens(options.cached_tokens());
  cell.options.set_prompt_tokens(options.prompt_tokens());
  cell.options.set_output_tokens(options.output_tokens());
  if (current.evaluation.fit() != v1::FIT_OFFLOAD) {
    return WithAutomaticPlacement(cell);
  }
  cell.options.set_gpu_layers(options.gpu_layers());
  cell.options.set_cpu_moe_layers(options.cpu_moe_layers());
  return cell;
}

}  // namespace fitmatrix
