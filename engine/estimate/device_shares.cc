#include "engine/estimate/device_shares.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

// The layers that are on the devices, by their numbers in the model.
struct LayerRun {
  LayerRun(const LayerSizes& all, const Placement& placement)
      : sizes(all),
        end(static_cast<int32_t>(all.layer_count)),
        first(std::min(static_cast<int32_t>(placement.host_layers), end)),
        first_heavy(static_cast<int32_t>(
            std::max({Narrow(first), placement.host_expert_layers,
                      all.leading_layer_count}))) {}

  // The size of layers [from, to).
  double Gib(int32_t from, int32_t to) const {
    return (double{sizes.light_gib} * (to - from)) +
           (double{sizes.experts_gib} *
            std::max(0, to - std::max(from, first_heavy)));
  }

  const LayerSizes& sizes;
  int32_t end;
  int32_t first;
  int32_t first_heavy;
};

// Returns the first layer of each stage, and then the end.
std::vector<int32_t> DivideLayers(const LayerRun& run,
                                  const std::vector<double>& rooms) {
  const auto count = static_cast<int32_t>(rooms.size());
  // The furthest that each stage can start: where those before it are full.
  std::vector<int32_t> starts(count + 1, run.first);
  double room_so_far = 0;
  for (int32_t stage = 0; stage < count; ++stage) {
    int32_t& next = starts[stage + 1] = starts[stage];
    while (next < run.end && run.Gib(starts[stage], next + 1) <= rooms[stage])
      ++next;
    room_so_far += rooms[stage];
  }
  starts[count] = run.end;

  // From the last, each takes what it must, and more until it has its part of
  // what is left. It leaves a layer for each stage before it.
  for (int32_t stage = count - 1; stage > 0; --stage) {
    const int32_t end = starts[stage + 1];
    const double part_gib =
        run.Gib(run.first, end) * rooms[stage] / std::max(room_so_far, 1e-9);
    const auto wants = [&](int32_t start) {
      return run.Gib(start - 1, end) <= rooms[stage] &&
             (start == end ||
              run.Gib(start - 1, end) + run.Gib(start, end) <= 2 * part_gib);
    };
    int32_t& start = starts[stage] = std::min(starts[stage], end);
    while (start > run.first + stage && wants(start)) --start;
    room_so_far -= rooms[stage];
  }
  return starts;
}

}  // namespace

void WriteDeviceShares(
    const RunConfig& config, const ModelTerms& model, Stages<1> stages,
    const Solution& solution, double unclaimed_share,
    google::protobuf::RepeatedPtrField<v1::DeviceShare>* out) {
  const Machine& machine = *config.cell.machine;
  const Placement& placement = solution.placement;
  const int32_t count = config.parallel.device_count();
  const bool offloaded = placement.fit == v1::FIT_OFFLOAD;
  const LayerSizes sizes(model.memory, model.offloadable);
  const LayerRun run(sizes, placement);

  for (const LikeDevices& group : machine.groups) {
    for (int32_t i = 0; i < machine.CountIn(group, count); ++i) {
      const StageMemory<1>& memory =
          stages[stages.size() == 1 ? 0 : out->size()];
      v1::DeviceShare& share = *out->Add();
      share.set_hardware_id(group.device->entry->id());
      share.set_available_gib(
          std::max(0.0, group.device->memory.gib -
                            (group.device->memory.gib * unclaimed_share) -
                            model.memory.reserved_gib));
      share.set_headroom_gib(memory.headroom_gib[0]);
    }
  }

  if (sizes.stage_count == 1) {
    for (v1::DeviceShare& share : *out) {
      share.set_layer_count(run.end - run.first);
      share.set_required_gib(
          (double{solution.footprint.required_gib - placement.offloaded_gib} /
           count) +
          (offloaded ? sizes.staging_gib : 0));
    }
    return;
  }

  const HostLayers<1> on_host = {{placement.host_layers},
                                 {placement.host_expert_layers}};
  const StageMargin roomy = {.headroom = true, .staging = offloaded};
  const StageMargin margin = {
      .headroom = PackLayers(sizes, stages, roomy, on_host).none(0),
      .staging = offloaded};
  std::vector<double> rooms(sizes.stage_count);
  for (int32_t stage = 0; stage < sizes.stage_count; ++stage) {
    rooms[stage] = RoomForLayers(sizes, stages, stage, margin, on_host)[0];
  }
  const std::vector<int32_t> starts = DivideLayers(run, rooms);
  for (int32_t device = 0; device < count; ++device) {
    const int32_t stage = device / config.parallel.stage_device_count();
    v1::DeviceShare& share = (*out)[device];
    const double spare_gib =
        RoomForLayers(sizes, stages, stage, roomy, on_host)[0] -
        run.Gib(starts[stage], starts[stage + 1]);
    share.set_layer_count(starts[stage + 1] - starts[stage]);
    share.set_required_gib(share.available_gib() - spare_gib);
  }
}

}  // namespace fitmatrix
