#include "engine/estimate/capacity.h"

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "engine/request/options.h"

namespace fitmatrix {
namespace {

constexpr int32_t kContextStep = 256;

// Returns the largest n in [1, last] with excess(n) <= 0, or 0. The excess
// never falls and is nearly linear, so interpolation finds it in a few steps.
template <typename Excess>
int32_t LargestThatFits(int32_t last, const Excess& excess) {
  int32_t low = 1;
  double at_low = excess(low);
  if (at_low > 0) return 0;
  int32_t high = last;
  double at_high = excess(high);
  if (at_high <= 0) return last;
  for (int round = 0; high - low > 1; ++round) {
    // Halving bounds the steps where the excess is far from linear.
    const double share = round < 4 ? at_low / (at_low - at_high) : 0.5;
    const int32_t next = std::clamp(
        low + static_cast<int32_t>(share * (high - low)), low + 1, high - 1);
    const double at_next = excess(next);
    (at_next <= 0 ? low : high) = next;
    (at_next <= 0 ? at_low : at_high) = at_next;
  }
  return low;
}

// Returns the largest n in [1, last] at which `demand_at(n)` fits with its
// headroom, or 0. Only a placement that was asked for moves anything.
template <typename DemandAt>
int32_t LargestWithHeadroom(const RunConfig& config, const DeviceMemory& device,
                            Stages<1> stages, int32_t last,
                            const DemandAt& demand_at) {
  const bool may_move = config.cell.placed_by_hand() && device.dedicated > 0;
  const Offloadable movable = may_move || config.parallel.pipeline > 1
                                  ? DescribeOffloadable(config)
                                  : Offloadable{};
  const HostLayers<1> on_host = {{movable.host_layers},
                                 {movable.host_expert_layers}};
  const bool moves =
      may_move && movable.host_layers + movable.host_expert_layers > 0;
  const int32_t pooled = LargestThatFits(last, [&](int32_t n) {
    const MemoryDemand demand = demand_at(n);
    const Footprint footprint = MeasureFootprint(demand, device);
    if (!moves) return footprint.excess_gib();
    const float moved_gib =
        PlaceAs(demand, movable, device, footprint, movable.host_layers,
                movable.host_expert_layers)
            .offloaded_gib;
    return std::max(
        footprint.excess_gib() + (demand.device_count * movable.staging_gib) -
            moved_gib,
        moved_gib + demand.host_weights_gib - HostGib(movable, device));
  });
  if (config.parallel.pipeline == 1) return pooled;
  const auto counts = std::views::iota(1, pooled + 1);
  return static_cast<int32_t>(
      std::ranges::partition_point(
          counts,
          [&](int32_t n) {
            return PackLayers<1>({demand_at(n), movable}, stages,
                                 {.headroom = true, .staging = moves},
                                 moves ? on_host : HostLayers<1>{})
                .none(0);
          }) -
      counts.begin());
}

}  // namespace

int32_t SafeContextTokens(const RunConfig& config, const DeviceMemory& device,
                          Stages<1> stages) {
  const int32_t stated = config.model().entry->max_context_tokens();
  const int32_t limit =
      stated > 0 ? std::min(stated, MaxContextTokens())
                 : std::max(kUsualContextLimitTokens, config.tokens.context);
  const auto tokens = [&](int32_t steps) {
    return std::min(steps * kContextStep, limit);
  };
  return tokens(LargestWithHeadroom(
      config, device, stages, (limit + kContextStep - 1) / kContextStep,
      [&](int32_t steps) {
        return DescribeMemoryDemand(config, tokens(steps), config.slot_count);
      }));
}

int32_t MostUsersThatFit(const RunConfig& config, const DeviceMemory& device,
                         Stages<1> stages) {
  return LargestWithHeadroom(
      config, device, stages, config.MostSlots(), [&](int32_t users) {
        return DescribeMemoryDemand(config, config.tokens.context, users);
      });
}

}  // namespace fitmatrix
