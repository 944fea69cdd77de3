#include "engine/estimate/simd/device_groups.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/estimate/refusal.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/vectorised.h"

namespace fitmatrix {
namespace {

constexpr size_t kDeviceFieldCount = sizeof(DeviceTerms) / sizeof(float);
using DeviceFields = std::array<float, kDeviceFieldCount>;

// Returns the member of lane `i`'s DeviceTerms that is `kOffset` bytes in. GCC
// makes scalar copies of the whole, or of anything that is cast from an array.
template <typename Part, size_t kOffset>
Part PartAt(const DeviceVector& devices, size_t i) {
  constexpr size_t kFieldBytes = sizeof(float);
  constexpr size_t kFirst = kOffset / kFieldBytes;
  return [&]<size_t... kField>(std::index_sequence<kField...>) {
    return Part{devices.fields[kFirst + kField][i]...};
  }(std::make_index_sequence<sizeof(Part) / kFieldBytes>());
}

#define FITMATRIX_LANE(devices, member, i)                              \
  PartAt<decltype(DeviceTerms::member), offsetof(DeviceTerms, member)>( \
      devices, i)

// The Placements of kSimdWidth machines, but for their fits.
struct alignas(32) PlacementVector {
  Simd<float> host_layers;
  Simd<float> host_expert_layers;
  Simd<float> layer_share;
  Simd<float> expert_share;
  Simd<float> output_share;
  Simd<float> offloaded_gib;
};

void Store(const Placement& placement, size_t i, PlacementVector& placements,
           FigureVector& out) {
  out.fit[i] = placement.fit;
  placements.host_layers[i] = placement.host_layers;
  placements.layer_share[i] = placement.layer_share;
  placements.expert_share[i] = placement.expert_share;
  placements.output_share[i] = placement.output_share;
  placements.host_expert_layers[i] = placement.host_expert_layers;
  placements.offloaded_gib[i] = placement.offloaded_gib;
}

// Most vectors hold the model or cannot hope to, and need no choice of layers.
// Returns false if this one does.
bool FitDevices(const ModelTerms& model, const DeviceVector& devices,
                FigureVector& out) {
  int32_t open_count = 0;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const DeviceMemory memory = FITMATRIX_LANE(devices, memory, i);
    const Footprint footprint = MeasureFootprint(model.memory, memory);
    out.fit[i] =
        FitWithoutOffload(model.memory, model.offloadable, memory, footprint);
    out.required_gib[i] = footprint.required_gib;
    open_count +=
        OffloadMayHelp(model.memory, model.offloadable, memory, footprint) ? 1
                                                                           : 0;
  }
  return open_count == 0 && model.offloadable.placed_by_hand == 0;
}

void PlaceDevices(const ModelTerms& model, const DeviceVector& devices,
                  PlacementVector& placements, FigureVector& out) {
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const DeviceMemory memory = FITMATRIX_LANE(devices, memory, i);
    Store(PlaceAsUsual(model.memory, model.offloadable, memory,
                       MeasureFootprint(model.memory, memory)),
          i, placements, out);
  }
}

// The same where each device holds whole layers. Returns whether the fits that
// FitDevices() found stand, with nothing on the host.
bool SplitLayers(const ModelTerms& model, const LayerSizes& sizes,
                 const DeviceVector& devices, Stages<kSimdWidth> stages,
                 bool pool_settled, PlacementVector& __restrict placements,
                 FigureVector& __restrict out) {
  if (pool_settled && (std::ranges::min(out.fit) >= v1::FIT_TOO_LARGE ||
                       HasRoomToSpare(sizes, stages)))
    return true;
  const SplitPlacement<kSimdWidth> split =
      SplitAsUsual(sizes, model.offloadable, stages);
  if (pool_settled && std::ranges::max(split.whole_fit) == v1::FIT_RUNS_WELL)
    return true;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const DeviceMemory memory = FITMATRIX_LANE(devices, memory, i);
    Store(PlaceAsSplit(model.memory, model.offloadable, memory,
                       MeasureFootprint(model.memory, memory), split, i),
          i, placements, out);
  }
  return false;
}

// Few cells need it. It takes copies, so that the hot loop's own do not escape.
[[gnu::noinline]] void SearchUndecided(const MemoryDemand demand,
                                       const Offloadable movable,
                                       const DeviceVector& devices,
                                       Stages<kSimdWidth> stages,
                                       PlacementVector& placements,
                                       FigureVector& out) {
  for (size_t i = 0; i < kSimdWidth; ++i) {
    if (out.fit[i] != kFitUndecided) continue;
    const DeviceMemory memory = FITMATRIX_LANE(devices, memory, i);
    StageList own;
    for (const StageMemory<kSimdWidth>& stage : stages) {
      own.push_back({{stage.free_gib[i]}, {stage.headroom_gib[i]}});
    }
    const Placement usual = {
        .host_layers = placements.host_layers[i],
        .host_expert_layers = placements.host_expert_layers[i]};
    Store(SearchPlacement(demand, movable, memory, own,
                          MeasureFootprint(demand, memory), usual),
          i, placements, out);
  }
}

struct alignas(32) TimeVector {
  Simd<float> step_s;
  Simd<float> ttft_s;
};

void TimeDevices(const ModelTerms& model, const DeviceVector& devices,
                 const PlacementVector& __restrict placements,
                 TimeVector& __restrict out) {
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const Placement on_host = {.host_layers = placements.host_layers[i],
                               .layer_share = placements.layer_share[i],
                               .expert_share = placements.expert_share[i],
                               .output_share = placements.output_share[i]};
    const LinkCosts links = LinksAmong(model.decode.traffic.peer_count,
                                       FITMATRIX_LANE(devices, links, i));
    const StepTime step = TimeStep(
        model.decode, FITMATRIX_LANE(devices, decode, i), links, on_host);
    out.step_s[i] = step.total_s;
    out.ttft_s[i] = TimeToFirstToken(
        model, step,
        TimePrompt(model.prefill, FITMATRIX_LANE(devices, prefill, i), links,
                   on_host, step.host_s));
  }
}

void JudgeDevices(const ModelTerms& model,
                  const DeviceVector& __restrict devices,
                  const PlacementVector& __restrict placements,
                  const TimeVector& __restrict times,
                  FigureVector& __restrict out) {
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const Performance run = Judge(
        model, FITMATRIX_LANE(devices, kernel_retention, i),
        MeasureFootprint(model.memory, FITMATRIX_LANE(devices, memory, i)),
        out.fit[i], times.step_s[i], times.ttft_s[i]);
    const bool runs = out.fit[i] <= v1::FIT_OFFLOAD;
    out.score[i] = runs ? run.score.total : 0;
    out.decode_tokens_per_second[i] = runs ? run.decode_tokens_per_second : 0;
    out.ttft_ms[i] = runs ? run.ttft_ms : 0;
    out.user_count[i] = runs ? model.decode.sequence_count : 0;
    const float host_gib =
        model.memory.host_weights_gib + placements.offloaded_gib[i];
    out.host_gib[i] = runs ? host_gib : 0;
  }
}

// The hot loop: the steps of Solve(). Together they are too long a chain for a
// processor to overlap one vector's with the next's, so each is taken for a few
// vectors in turn. The model is passed by value so that the compiler knows no
// store changes it.
FITMATRIX_VECTORISED void SolveVectors(const ModelTerms model,
                                       const SimdMachines& group,
                                       FigureVector* __restrict all_figures) {
  const DeviceVector* __restrict all_devices = group.vectors.data();
  const size_t vector_count = group.vectors.size();
  static constexpr PlacementVector kNothingOnHost = {};
  constexpr size_t kChunk = 64;
  std::array<bool, kChunk> settled;
  std::array<PlacementVector, kChunk> placements;
  std::array<size_t, kChunk> running;  // The vectors in which some cell runs.
  std::array<TimeVector, kChunk> times;
  for (size_t first = 0; first < vector_count; first += kChunk) {
    const size_t count = std::min(kChunk, vector_count - first);
    const DeviceVector* devices = all_devices + first;
    FigureVector* figures = all_figures + first;
    const auto stages_of = [&](size_t v) {
      return Stages<kSimdWidth>(
          &group.stages[(first + v) * group.stages_per_vector],
          group.stages_per_vector);
    };
    for (size_t v = 0; v < count; ++v) {
      settled[v] = FitDevices(model, devices[v], figures[v]);
    }
    if (model.memory.stage_count > 1) {
      const LayerSizes sizes(model.memory, model.offloadable);
      for (size_t v = 0; v < count; ++v) {
        settled[v] = SplitLayers(model, sizes, devices[v], stages_of(v),
                                 settled[v], placements[v], figures[v]);
      }
    } else {
      for (size_t v = 0; v < count; ++v) {
        if (!settled[v])
          PlaceDevices(model, devices[v], placements[v], figures[v]);
      }
    }
    size_t running_count = 0;
    for (size_t v = 0; v < count; ++v) {
      FigureVector& out = figures[v];
      const int32_t best_fit = std::ranges::min(out.fit);
      if (best_fit == kFitUndecided) {
        SearchUndecided(model.memory, model.offloadable, devices[v],
                        stages_of(v), placements[v], out);
      }
      out.score = out.decode_tokens_per_second = out.ttft_ms = out.user_count =
          out.host_gib = {};
      running[running_count] = v;
      running_count += best_fit <= v1::FIT_OFFLOAD ? 1 : 0;
    }
    for (const size_t v : std::span(running).first(running_count)) {
      TimeDevices(model, devices[v],
                  settled[v] ? kNothingOnHost : placements[v], times[v]);
    }
    for (const size_t v : std::span(running).first(running_count)) {
      JudgeDevices(model, devices[v],
                   settled[v] ? kNothingOnHost : placements[v], times[v],
                   figures[v]);
    }
  }
}

#undef FITMATRIX_LANE

// Puts a machine in lane `i`. The first of a vector fills it, and the others
// overwrite their lanes.
void AppendMachine(const DeviceTerms& device, const StageList& stages, size_t i,
                   SimdMachines& group) {
  group.stages_per_vector = stages.size();
  const auto set = [i](float value, Simd<float>& lanes) {
    if (i == 0) lanes.fill(value);
    lanes[i] = value;
  };
  if (i == 0) {
    group.vectors.emplace_back();
    group.stages.resize(group.stages.size() + stages.size());
  }
  const auto values = std::bit_cast<DeviceFields>(device);
  for (size_t field = 0; field < kDeviceFieldCount; ++field) {
    set(values[field], group.vectors.back().fields[field]);
  }
  const auto last = absl::MakeSpan(group.stages).last(stages.size());
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    set(stages[stage].free_gib[0], last[stage].free_gib);
    set(stages[stage].headroom_gib[0], last[stage].headroom_gib);
  }
}

std::optional<RuntimeStack> StackIn(const RuntimeChoice& choice) {
  if (choice.runtime == nullptr) return std::nullopt;
  return choice.runtime->stack;
}

}  // namespace

std::vector<SimdGroup> GroupMachines(
    const PreparedCatalog& catalog,
    absl::Span<const PreparedMachine* const> machines, int quant,
    const RuntimeNeeds& needs) {
  // Like sizes side by side make whole vectors that are too small, and not
  // timed.
  std::vector<std::tuple<v1::MemoryKind, double, int32_t>> order;
  for (const PreparedMachine* machine : machines) {
    order.emplace_back(machine->largest->memory_kind,
                       machine->is_bare()
                           ? machine->largest->memory.gib
                           : machine->Total(&v1::Hardware::memory_gib, 1),
                       order.size());
  }
  std::ranges::sort(order);

  std::vector<SimdGroup> groups;
  for (const auto& [kind, gib, position] : order) {
    const PreparedMachine& machine = *machines[position];
    const RuntimeChoice usual =
        SelectRuntime(catalog.runtimes(), machine, quant, needs);
    const RuntimeChoice preferred =
        PreferredRuntime(catalog.runtimes(), machine, quant, needs, usual);
    const SimdGroup empty = {.own_device_count = machine.own_device_count,
                             .usual = {.stack = StackIn(usual)},
                             .preferred = {.stack = StackIn(preferred)}};
    auto group = std::ranges::find_if(groups, [&](const SimdGroup& each) {
      return each.own_device_count == empty.own_device_count &&
             each.usual.stack == empty.usual.stack &&
             each.preferred.stack == empty.preferred.stack;
    });
    if (group == groups.end()) group = groups.insert(group, empty);
    const auto append = [&](const RuntimeChoice& choice, SimdMachines& to) {
      if (choice.runtime == nullptr) return;
      AppendMachine(DescribeDeviceTerms(catalog, machine, choice, quant),
                    DescribeStages(machine, *choice.runtime),
                    group->positions.size() % kSimdWidth, to);
    };
    append(usual, group->usual);
    append(preferred, group->preferred);
    group->machines.push_back(&machine);
    group->positions.push_back(position);
  }
  return groups;
}

bool SolveSideBySide(const PreparedCatalog& catalog, const Cell& cell,
                     const SimdMachines& machines, FigureVector* figures) {
  if (!machines.stack.has_value()) return false;
  const RunConfig config(catalog, cell, *machines.stack);
  if (IsRefused(config)) return false;
  SolveVectors(DescribeModelTerms(config), machines, figures);
  return true;
}

}  // namespace fitmatrix
