// Whether whole layers can be divided among the stages of a pipeline so that
// each device holds its own, and what must move to the host if they cannot.
//
// A stage takes a run of consecutive layers. The first also has the embeddings,
// unless the host does, and the last the output matrix. Layers come in two
// sizes: the last ones are heavy, with their routed experts, and those before
// them light, because they have none or theirs are on the host.
//
// This is part of the formula, and keeps to its rules: see formula.h. It works
// on N machines side by side, which is one for a single cell.

#ifndef FITMATRIX_ENGINE_ESTIMATE_LAYER_SPLIT_H_
#define FITMATRIX_ENGINE_ESTIMATE_LAYER_SPLIT_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "engine/estimate/memory.h"
#include "engine/estimate/offload.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/estimate/simd/vectorised.h"
#include "engine/runtime/prepared_machine.h"

namespace fitmatrix {

template <size_t N>
using Lanes = std::array<float, N>;

// One stage's device, in each of N machines.
template <size_t N>
struct StageMemory {
  Lanes<N> free_gib;      // What is usable, less the driver's context.
  Lanes<N> headroom_gib;  // What the runtime would keep free.
};

// One for each stage in order, or one for them all.
template <size_t N>
using Stages = absl::Span<const StageMemory<N>>;

// One for each of `machine`'s own devices, and so one if it is bare.
using StageList = absl::InlinedVector<StageMemory<1>, 8>;
// REQUIRES: `runtime` is one of `machine`'s.
StageList DescribeStages(const PreparedMachine& machine,
                         const DeviceRuntime& runtime);

// A run's memory, by who holds it.
struct LayerSizes {
  LayerSizes(const MemoryDemand& demand, const Offloadable& movable)
      : stage_count(static_cast<int32_t>(demand.stage_count)),
        device_share(demand.stage_count / demand.device_count),
        layer_count(movable.layer_count),
        leading_layer_count(movable.leading_layer_count),
        light_gib(Max(device_share * (movable.dense_gib + demand.kv_cache_gib) /
                          layer_count,
                      kTiny)),
        experts_gib(device_share * movable.expert_gib /
                    (layer_count - leading_layer_count)),
        heavy_gib(light_gib + experts_gib),
        embedding_gib(device_share * demand.embedding_gib),
        output_gib(device_share * movable.output_gib),
        fixed_gib(
            demand.reserved_gib +
            ((demand.buffers_gib + demand.scratch_gib) / demand.device_count)),
        staging_gib(movable.staging_gib) {}

  int32_t stage_count;
  float device_share;  // Of a stage, which each of its devices holds. The sizes
                       // are one device's.
  float layer_count;
  float leading_layer_count;  // Those that are light even with no offload.
  float light_gib;            // One layer's dense weights and KV cache.
  float experts_gib;          // One layer's routed experts.
  float heavy_gib;            // The two together.
  float embedding_gib;        // On the first stage.
  float output_gib;           // On the last.
  float fixed_gib;            // On each: buffers, and what other programs take.
  float staging_gib;          // On each, under offload.
};

// What each stage keeps free, beside what it holds.
struct StageMargin {
  bool headroom = false;
  bool staging = false;
};

// What is on the host, as in Placement.
template <size_t N>
struct HostLayers {
  Lanes<N> layers = {};
  Lanes<N> expert_layers = {};
};

// Returns the memory that `stage` has for layers, which may be negative.
template <size_t N>
Lanes<N> RoomForLayers(const LayerSizes& sizes, Stages<N> stages, int32_t stage,
                       StageMargin margin, const HostLayers<N>& on_host) {
  const StageMemory<N>& memory = stages[stages.size() == 1 ? 0 : stage];
  const float taken_gib = sizes.fixed_gib +
                          (margin.staging ? sizes.staging_gib : 0) +
                          (stage == 0 ? sizes.embedding_gib : 0);
  const float output_gib =
      stage + 1 == sizes.stage_count ? sizes.output_gib : 0;
  const float headroom_share = margin.headroom ? 1 : 0;
  Lanes<N> room;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    room[i] = memory.free_gib[i] - (headroom_share * memory.headroom_gib[i]) -
              taken_gib -
              (on_host.layers[i] > sizes.layer_count ? 0 : output_gib);
  }
  return room;
}

// What the stages cannot hold.
template <size_t N>
struct Leftover {
  bool none(size_t i) const {
    return And(heavy[i] + light[i] <= 0, least_room_gib[i] >= 0);
  }

  Lanes<N> heavy;  // Layers.
  Lanes<N> light;  // Likewise.
  Lanes<N>
      least_room_gib;  // Negative if some stage overflows with no layer at all.
};

// Fills each stage in turn from the last, which leaves the fewest layers over.
template <size_t N>
Leftover<N> PackLayers(const LayerSizes& sizes, Stages<N> stages,
                       StageMargin margin, const HostLayers<N>& on_host) {
  const float per_heavy_gib = 1 / sizes.heavy_gib;
  const float per_light_gib = 1 / sizes.light_gib;
  Leftover<N> left;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    const float first = Min(on_host.layers[i], sizes.layer_count);
    const float first_heavy =
        Max(Max(first, on_host.expert_layers[i]), sizes.leading_layer_count);
    left.heavy[i] = sizes.layer_count - first_heavy;
    left.light[i] = first_heavy - first;
    left.least_room_gib[i] = 0;
  }
  for (int32_t stage = sizes.stage_count - 1; stage >= 0; --stage) {
    Lanes<N> room = RoomForLayers(sizes, stages, stage, margin, on_host);
    // Apart, since GCC would make a branch of the clamp, and not vectorise.
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < N; ++i) {
      left.least_room_gib[i] = Min(left.least_room_gib[i], room[i]);
      room[i] = Max(room[i], 0);
    }
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < N; ++i) {
      const float heavy = Floor(Min(room[i] * per_heavy_gib, left.heavy[i]));
      const float rest_gib = room[i] - (heavy * sizes.heavy_gib);
      const float light = Floor(Min(rest_gib * per_light_gib, left.light[i]));
      const float heavy_left = left.heavy[i] - heavy;
      left.heavy[i] = heavy_left;
      // A light layer comes before every heavy one.
      left.light[i] -= light * (1 - Min(heavy_left, 1));
    }
  }
  return left;
}

// Whether every machine runs well however its layers fall: whole layers waste
// less than one of them on each stage. It is far quicker than packing them.
template <size_t N>
bool HasRoomToSpare(const LayerSizes& sizes, Stages<N> stages) {
  const float needed_gib =
      (sizes.layer_count * sizes.heavy_gib) -
      (sizes.leading_layer_count * sizes.experts_gib) +
      (1.01F * static_cast<float>(sizes.stage_count) * sizes.heavy_gib);
  Lanes<N> total_gib = {};
  Lanes<N> least_gib = {};
  for (int32_t stage = 0; stage < sizes.stage_count; ++stage) {
    const Lanes<N> room =
        RoomForLayers<N>(sizes, stages, stage, {.headroom = true}, {});
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < N; ++i) {
      total_gib[i] += room[i];
      least_gib[i] = Min(least_gib[i], room[i]);
    }
  }
  int32_t short_count = 0;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    short_count += Or(total_gib[i] < needed_gib, least_gib[i] < 0) ? 1 : 0;
  }
  return short_count == 0;
}

// Returns the most layers that can keep their experts while no whole layer
// moves. It tries each stage as the one where the heavy layers begin: those
// after it are full of heavy ones, those before it of light ones, and it has
// the rest.
template <size_t N>
Lanes<N> MostHeavyLayers(const LayerSizes& sizes, Stages<N> stages,
                         StageMargin margin) {
  const auto count_in = [&](float gib, float per_gib) {
    return Floor(Min(Max(gib, 0) * per_gib, sizes.layer_count));
  };
  const float per_heavy_gib = 1 / sizes.heavy_gib;
  const float per_light_gib = 1 / sizes.light_gib;
  const float per_experts_gib = 1 / Max(sizes.experts_gib, kTiny);
  Lanes<N> elsewhere = {};  // The layers that the other stages hold.
  for (int32_t stage = 0; stage < sizes.stage_count; ++stage) {
    const Lanes<N> room = RoomForLayers<N>(sizes, stages, stage, margin, {});
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < N; ++i)
      elsewhere[i] += count_in(room[i], per_light_gib);
  }
  Lanes<N> heavy_after = {};
  Lanes<N> most = {};
  for (int32_t stage = sizes.stage_count - 1; stage >= 0; --stage) {
    const Lanes<N> room = RoomForLayers<N>(sizes, stages, stage, margin, {});
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < N; ++i) {
      elsewhere[i] -= count_in(room[i], per_light_gib);
      const float spare_gib =
          Max(room[i], 0) -
          (Max(sizes.layer_count - elsewhere[i], 0) * sizes.light_gib);
      const float full = count_in(room[i], per_heavy_gib);
      const float heavy =
          heavy_after[i] + Min(full, count_in(spare_gib, per_experts_gib));
      const float holds_all = spare_gib >= 0 ? 1 : 0;
      most[i] = Max(most[i], holds_all * heavy);
      elsewhere[i] += full;
      heavy_after[i] += full;
    }
  }
  return most;
}

// Returns the least offload that leaves `margin` on every stage. Experts move
// first, if they can move alone; then whole layers.
template <size_t N>
HostLayers<N> LeastOffload(const LayerSizes& sizes, Stages<N> stages,
                           StageMargin margin, bool moves_experts) {
  HostLayers<N> on_host;
  on_host.expert_layers.fill(moves_experts ? sizes.layer_count : 0);
  const Leftover<N> left = PackLayers(sizes, stages, margin, on_host);
  const Lanes<N> heavy =
      moves_experts ? MostHeavyLayers(sizes, stages, margin) : Lanes<N>{};
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    on_host.layers[i] = left.heavy[i] + left.light[i];
    on_host.expert_layers[i] = Max(on_host.expert_layers[i] - heavy[i], 0);
  }
  return on_host;
}

// A placement, and how the stages take it.
template <size_t N>
struct SplitPlacement {
  HostLayers<N> on_host;
  std::array<int32_t, N>
      whole_fit;  // A v1::Fit: theirs with nothing on the host.
  std::array<int32_t, N>
      offload_fit;  // Theirs with `on_host`, if that is anything.
};

// Returns the placement that was asked for, or else the usual one, as
// PlaceAsUsual() does for a pool.
template <size_t N>
SplitPlacement<N> SplitAsUsual(const LayerSizes& sizes,
                               const Offloadable& movable, Stages<N> stages) {
  SplitPlacement<N> split = {};
  const Leftover<N> roomy =
      PackLayers<N>(sizes, stages, {.headroom = true}, {});
  int32_t worst_fit = v1::FIT_RUNS_WELL;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    split.whole_fit[i] = roomy.none(i) ? v1::FIT_RUNS_WELL : v1::FIT_TIGHT;
    worst_fit = std::max(worst_fit, split.whole_fit[i]);
  }
  const bool by_hand = movable.placed_by_hand > 0;
  if (worst_fit == v1::FIT_RUNS_WELL && !by_hand) return split;

  const Leftover<N> tight = PackLayers<N>(sizes, stages, {}, {});
  const HostLayers<N> least =
      LeastOffload(sizes, stages, {.headroom = true, .staging = true},
                   movable.moves_experts > 0);
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    const bool fits = tight.none(i);
    split.whole_fit[i] = fits ? split.whole_fit[i] : int32_t{v1::FIT_TOO_LARGE};
    const float layers = fits ? 0 : least.layers[i];
    const float expert_layers = fits ? 0 : least.expert_layers[i];
    split.on_host.layers[i] = by_hand ? movable.host_layers : layers;
    split.on_host.expert_layers[i] =
        by_hand ? movable.host_expert_layers : expert_layers;
  }
  const Leftover<N> left =
      PackLayers(sizes, stages, {.staging = true}, split.on_host);
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < N; ++i) {
    split.offload_fit[i] = left.none(i) ? v1::FIT_OFFLOAD : v1::FIT_TOO_LARGE;
  }
  return split;
}

// Returns the placement of machine `i` in `split`, which the pool and the host
// must hold too. Its fit is kFitUndecided if another might do where it does
// not.
template <size_t N>
Placement PlaceAsSplit(const MemoryDemand& demand, const Offloadable& movable,
                       const DeviceMemory& device, const Footprint& footprint,
                       const SplitPlacement<N>& split, size_t i) {
  Placement placement =
      PlaceAs(demand, movable, device, footprint,
              device.dedicated * split.on_host.layers[i],
              device.dedicated * split.on_host.expert_layers[i]);
  const int32_t of_stages =
      placement.offloaded_gib > 0 ? split.offload_fit[i] : split.whole_fit[i];
  const int32_t fit = placement.fit > of_stages ? placement.fit : of_stages;
  const bool may_help =
      And(movable.placed_by_hand <= 0,
          HostHolds(demand, movable, device,
                    Max(LeastToMoveGib(demand, movable, footprint), kTiny)));
  placement.fit = And(fit == v1::FIT_TOO_LARGE, may_help) ? kFitUndecided : fit;
  return placement;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_LAYER_SPLIT_H_
