#include "engine/advice/improvements/settings.h"

#include <cstdint>
#include <optional>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/advice/device_subset.h"
#include "engine/advice/findings.h"

namespace fitmatrix {
namespace {

void TryDefaults(Proposer& proposer) {
  const Cell& asked = proposer.current.cell;
  const auto undo = [&](const char* code, const char* action,
                        void (*reset)(Cell&)) {
    Cell cell = asked;
    reset(cell);
    if (cell != asked) proposer.AddIfBetter(code, cell, action);
  };
  undo("flash_attention", "Turn flash attention on",
       [](Cell& cell) { cell.options.set_flash_attention(true); });
  undo("default_backend", "Use the usual backend",
       [](Cell& cell) { cell.backend.reset(); });
  undo("default_micro_batch", "Use the engine's own micro-batch",
       [](Cell& cell) { cell.options.clear_micro_batch_tokens(); });
  undo("default_memory_utilization", "Leave memory_utilization to be chosen",
       [](Cell& cell) { cell.options.clear_memory_utilization(); });
  undo("default_parallel", "Leave the parallel plan to be chosen",
       [](Cell& cell) { cell.options.clear_parallel(); });
  undo("no_speculation", "Turn speculation off",
       [](Cell& cell) { cell.StopSpeculating(); });
  if (proposer.before.fit != v1::FIT_UNSUPPORTED) return;
  undo("default_cache", "Use the default KV cache",
       [](Cell& cell) { cell.cache_type = 0; });
}

void TryCache(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  if (const std::optional<Cell> cell =
          proposer.Choose(proposer.WithSmallerCaches(current.cell))) {
    proposer.Add("quantized_cache", *cell,
                 "Quantize the KV cache to " +
                     current.catalog().cache_types(cell->cache_type).id());
  }
}

// Left alone, the estimator already offloads experts first. This step is for a
// request whose placement, runtime or limit on offload stands in the way.
void TryPlacement(Proposer& proposer) {
  Cell allowed = proposer.placed;
  const bool unlimits =
      allowed.machine->spare_host_gib.has_value() &&
      allowed.options.host_memory_gib() > 0 &&
      allowed.host_memory_gib() < *allowed.machine->spare_host_gib;
  if (unlimits || allowed.assumed_host_memory_gib() == 0)
    allowed.options.clear_host_memory_gib();
  Cell any_runtime = allowed;
  any_runtime.runtime.reset();
  for (const Cell& cell : {allowed, any_runtime}) {
    if (cell == proposer.current.cell || !proposer.Choose({cell})) continue;
    if (const int layers = proposer.Evaluate(cell).options().cpu_moe_layers();
        layers > 0) {
      proposer.Add(
          "expert_offload", cell,
          absl::StrCat("Keep the experts of ", PluralText(layers, "layer"),
                       " in host memory"));
      return;
    }
    if (cell == allowed) {
      proposer.Add("automatic_placement", cell,
                   "Place on the device as many layers as fit");
      return;
    }
  }
}

// A smaller card beside a larger one slows down a model that does not need it.
void TryFewerDevices(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  const bool mixed = current.machine().mixed;
  if (proposer.before.fit != v1::FIT_UNSUPPORTED && !mixed) return;
  const std::optional<Cell> cell =
      BestDeviceSubset(current.estimator, current.cell, proposer.machines);
  if (!cell) return;
  const int32_t count = cell->options.device_count();
  proposer.AddIfBetter(
      count == 1 ? "one_device" : "fewer_devices", *cell,
      mixed        ? absl::StrCat("Use the ",
                                  DevicesText(current.hardware().name(), count),
                                  " alone")
      : count == 1 ? "Use one device"
                   : absl::StrCat("Use ", count, " of the devices"));
}

}  // namespace

void TrySettings(Proposer& proposer) {
  TryDefaults(proposer);
  if (proposer.before.fit != v1::FIT_RUNS_WELL) TryCache(proposer);
  TryPlacement(proposer);
  TryFewerDevices(proposer);
}

}  // namespace fitmatrix
