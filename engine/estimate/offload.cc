#include "engine/estimate/offload.h"

#include <algorithm>
#include <limits>

#include "catalog/base/units.h"

namespace fitmatrix {

Offloadable DescribeOffloadable(const RunConfig& config) {
  const Cell& cell = config.cell;
  const Dimensions& dimensions = config.dimensions();
  const Weights& weights = config.weights;
  const double layers = dimensions.layer_count;
  const bool has_experts = dimensions.expert_layer_count > 0;
  const bool offloads =
      config.limits.offloads_layers() && !config.slices_on_request();
  const float assumed_gib =
      offloads ? Narrow(cell.assumed_host_memory_gib()) : 0;
  const bool limited = !offloads || cell.options.has_host_memory_gib();
  Offloadable movable = {
      .max_host_gib = limited ? assumed_gib : std::numeric_limits<float>::max(),
      .assumed_host_gib = assumed_gib,
      .layer_count = Narrow(layers),
      .leading_layer_count = Narrow(dimensions.leading_dense_layer_count),
      .dense_gib = BytesToGib(weights.dense_bytes),
      .expert_gib = BytesToGib(weights.expert_bytes),
      .output_gib = BytesToGib(weights.output_bytes),
      // The largest tensor is about a third of a layer.
      .staging_gib = BytesToGib(
          has_experts ? weights.expert_bytes / dimensions.expert_layer_count / 3
                      : weights.dense_bytes / layers / 3),
      .moves_experts =
          has_experts && config.limits.offloads_experts() ? 1.F : 0.F,
      .placed_by_hand = cell.placed_by_hand() ? 1.F : 0.F};
  if (cell.options.has_gpu_layers()) {
    // llama.cpp counts a draft layer, which it does not load, from the top.
    const double skipped = config.model().layout.stored_draft_layer_count();
    const double kept = std::max(0.0, cell.options.gpu_layers() - 1 - skipped);
    movable.host_layers =
        Narrow(cell.options.gpu_layers() == 0 ? layers + 1
                                              : std::max(0.0, layers - kept));
  }
  if (has_experts) {
    movable.host_expert_layers =
        Narrow(std::min<double>(cell.options.cpu_moe_layers(), layers));
  }
  return movable;
}

}  // namespace fitmatrix
