// The question that one estimate answers.

#ifndef FITMATRIX_ENGINE_REQUEST_CELL_H_
#define FITMATRIX_ENGINE_REQUEST_CELL_H_

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "catalog/base/units.h"
#include "engine/machine/host.h"
#include "engine/model/prepared_model.h"
#include "engine/request/buyer.h"
#include "engine/runtime/prepared_machine.h"
#include "engine/runtime/select.h"
#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// The options of a request that sets none.
const v1::Options& DefaultOptions();

// It is cheap to copy and change. What it points to must outlive it.
struct Cell {
  // Whether the request says which layers go where.
  bool placed_by_hand() const {
    return options.has_gpu_layers() || options.has_cpu_moe_layers();
  }

  RuntimeNeeds runtime_needs() const {
    return {.runtime = runtime,
            .backend = backend,
            .cache_type = cache_type,
            .places_by_hand = placed_by_hand(),
            .several_users = options.concurrency() > 1,
            .has_traffic = options.has_traffic()};
  }

  // The device that stands for the machine, where one must.
  const Device& device() const { return *machine->largest; }

  // Puts it on `other`, which has `asked_count` devices if it is bare.
  void MoveTo(const PreparedMachine& other, int32_t asked_count) {
    machine = &other;
    options.set_device_count(other.DeviceCount(asked_count));
  }

  void StopSpeculating() {
    options.clear_speculation();
    draft_model = nullptr;
  }

  // The host that offload may use where a machine states none.
  double assumed_host_memory_gib() const {
    return options.has_host_memory_gib() ? options.host_memory_gib()
                                         : kDefaultHostMemoryGib;
  }
  double assumed_host_gb_per_second() const {
    return KnownOr(options.host_bandwidth_gb_per_second(),
                   kDefaultHostBandwidthGbPerSecond);
  }
  // The host that it may use on this machine.
  double host_memory_gib() const;
  double host_bandwidth_gb_per_second() const {
    return KnownOr(machine->entry->host().bandwidth_gb_per_second(),
                   assumed_host_gb_per_second());
  }

  bool operator==(const Cell& other) const;

  const PreparedModel* model = nullptr;
  // What the request called its model, which may say whose files to load. No
  // figure depends on it.
  absl::string_view model_name;
  const PreparedMachine* machine = nullptr;
  const PreparedBuyer* buyer = &DefaultBuyer();
  int quant = 0;        // Into the catalog's quants.
  int workload = 0;     // Into the catalog's workloads.
  double file_gib = 0;  // The user's own file of `quant`; 0 if there is none.

  // The request's, validated and with their fixed defaults filled in. A field
  // that is still unset follows from the workload, the runtime or the device.
  // The three that are names are cleared, and looked up below. The device count
  // is the machine's own, unless that is bare.
  v1::Options options = DefaultOptions();
  std::optional<int> runtime;  // Into the catalog's runtimes.
  std::optional<int> backend;  // Into RuntimeRules::backends.
  int cache_type = 0;          // Into the catalog's cache types.
  // That of `options.speculation`, which has its id; null for any other method.
  const PreparedModel* draft_model = nullptr;
};

// Whether the request says how much host memory there is.
inline bool StatesHostMemory(const Cell& cell) {
  return cell.options.has_host_memory_gib() ||
         cell.machine->spare_host_gib.has_value();
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_REQUEST_CELL_H_
