#include "engine/estimate/simd/device_groups.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/estimate/refusal.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/vectorised.h"

namespace fitmatrix {
namespace {

#define FITMATRIX_LANE(devices, member, i) \
  (devices).At<decltype(DeviceTerms::member), offsetof(DeviceTerms, member)>(i)

// The Placements of kSimdWidth machines, but for their fits.
struct alignas(kSimdBytes) PlacementVector {
  Simd<float> host_layers;
  Simd<float> host_expert_layers;
  Simd<float> layer_share;
  Simd<float> expert_share;
  Simd<float> output_share;
  Simd<float> offloaded_gib;
};

constexpr PlacementVector kNothingOnHost = {};

bool AnyFitIsAtMost(const FigureVector& cells, int32_t fit) {
  int32_t any = 0;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) any |= cells.fit[i] <= fit ? 1 : 0;
  return any != 0;
}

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
bool FitDevices(const ModelTerms& model, const DeviceVector& __restrict devices,
                FigureVector& __restrict out) {
  int32_t open = 0;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const DeviceMemory memory = FITMATRIX_LANE(devices, memory, i);
    const Footprint footprint = MeasureFootprint(model.memory, memory);
    out.fit[i] =
        FitWithoutOffload(model.memory, model.offloadable, memory, footprint);
    out.required_gib[i] = footprint.required_gib;
    open |= OffloadMayHelp(model.memory, model.offloadable, memory, footprint)
                ? 1
                : 0;
  }
  return open == 0 && model.offloadable.placed_by_hand == 0;
}

void PlaceDevices(const ModelTerms& model,
                  const DeviceVector& __restrict devices,
                  PlacementVector& __restrict placements,
                  FigureVector& __restrict out) {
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

struct alignas(kSimdBytes) TimeVector {
  Simd<float> step_s;
  Simd<float> host_s;  // Of that step.
  Simd<float> ttft_s;
};

// Most cells are one user on one device (kAlone), with nothing on the host
// (kResident), and half of the formula's work is then 0. Its cost may as well
// be 0 too, which the compiler can see, and so leave those terms out.
template <bool kAlone, bool kResident>
LinkCosts LinksAt(const ModelTerms& model, const DeviceVector& devices,
                  size_t i) {
  LinkCosts links = LinksAmong(model.decode.traffic.peer_count,
                               FITMATRIX_LANE(devices, links, i));
  if (kAlone) links = {.seconds_per_pcie_byte = links.seconds_per_pcie_byte};
  if (kResident) links.seconds_per_pcie_byte = 0;
  return links;
}

template <bool kResident>
Placement PlacementAt(const PlacementVector& placements, size_t i) {
  if (kResident) return {};
  return {.host_layers = placements.host_layers[i],
          .layer_share = placements.layer_share[i],
          .expert_share = placements.expert_share[i],
          .output_share = placements.output_share[i]};
}

template <bool kAlone, bool kResident>
void TimeSteps(const ModelTerms& model, const DeviceVector& __restrict devices,
               const PlacementVector& __restrict placements,
               TimeVector& __restrict out) {
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    DecodeCosts costs = FITMATRIX_LANE(devices, decode, i);
    if (kAlone) ClearBatchCosts(costs);
    if (kResident) ClearHostCosts(costs);
    const StepTime step = TimeStep(
        model.decode, costs, LinksAt<kAlone, kResident>(model, devices, i),
        PlacementAt<kResident>(placements, i));
    out.step_s[i] = step.total_s;
    out.host_s[i] = step.host_s;
  }
}

template <bool kAlone, bool kResident>
void TimePrompts(const ModelTerms& model,
                 const DeviceVector& __restrict devices,
                 const PlacementVector& __restrict placements,
                 TimeVector& __restrict out) {
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    PrefillCosts costs = FITMATRIX_LANE(devices, prefill, i);
    if (kAlone) costs.pipeline_efficiency = 0;
    const StepTime step = {.host_s = kResident ? 0 : out.host_s[i],
                           .total_s = out.step_s[i]};
    out.ttft_s[i] = TimeToFirstToken(
        model, step,
        TimePrompt(model.prefill, costs,
                   LinksAt<kAlone, kResident>(model, devices, i),
                   PlacementAt<kResident>(placements, i), step.host_s));
  }
}

// The machines of some vectors, which are numbered from 0 in a chunk.
constexpr size_t kChunkVectors = 32;
struct Chunk {
  size_t size = 0;
  std::array<const DeviceVector*, kChunkVectors> devices;
  std::array<FigureVector*, kChunkVectors> figures;
  std::array<const StageMemory<kSimdWidth>*, kChunkVectors> stages;
  std::array<bool, kChunkVectors> resident;  // With nothing on the host.
  std::array<PlacementVector, kChunkVectors> placements;  // Of the others.
  std::array<TimeVector, kChunkVectors> times;
};

// Some of a chunk's vectors.
struct ChunkList {
  void AddIf(bool wanted, size_t v) {
    vectors[size] = static_cast<uint8_t>(v);
    size += wanted ? 1 : 0;
  }
  const uint8_t* begin() const { return vectors.data(); }
  const uint8_t* end() const { return vectors.data() + size; }

  size_t size = 0;
  std::array<uint8_t, kChunkVectors> vectors;
};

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

// Leaves the fit of every cell of `chunk` decided.
void PlaceChunk(const ModelTerms& model, size_t stage_count, Chunk& chunk) {
  for (size_t v = 0; v < chunk.size; ++v) {
    chunk.resident[v] = FitDevices(model, *chunk.devices[v], *chunk.figures[v]);
  }
  if (model.memory.stage_count > 1) {
    const LayerSizes sizes(model.memory, model.offloadable);
    for (size_t v = 0; v < chunk.size; ++v) {
      chunk.resident[v] = SplitLayers(
          model, sizes, *chunk.devices[v], {chunk.stages[v], stage_count},
          chunk.resident[v], chunk.placements[v], *chunk.figures[v]);
    }
  } else {
    for (size_t v = 0; v < chunk.size; ++v) {
      if (!chunk.resident[v])
        PlaceDevices(model, *chunk.devices[v], chunk.placements[v],
                     *chunk.figures[v]);
    }
  }
  for (size_t v = 0; v < chunk.size; ++v) {
    if (chunk.resident[v] || !AnyFitIsAtMost(*chunk.figures[v], kFitUndecided))
      continue;
    SearchUndecided(model.memory, model.offloadable, *chunk.devices[v],
                    {chunk.stages[v], stage_count}, chunk.placements[v],
                    *chunk.figures[v]);
  }
}

template <bool kAlone, bool kResident>
void TimeChunk(const ModelTerms& model, const ChunkList& list, Chunk& chunk) {
  for (const size_t v : list) {
    TimeSteps<kAlone, kResident>(model, *chunk.devices[v], chunk.placements[v],
                                 chunk.times[v]);
  }
  for (const size_t v : list) {
    TimePrompts<kAlone, kResident>(model, *chunk.devices[v],
                                   chunk.placements[v], chunk.times[v]);
  }
}

// The hot loop: the steps of Solve(). Together they are too long a chain for a
// processor to overlap one vector's with the next's, so each is taken for a
// chunk of vectors in turn. The model is passed by value so that the compiler
// knows no store changes it.
FITMATRIX_VECTORISED void SolveVectors(const ModelTerms model,
                                       const SimdMachines& group,
                                       PickedVectors picked,
                                       FigureVector* figures) {
  const size_t vector_count =
      picked.empty() ? group.vectors.size() : picked.size();
  Chunk chunk;
  for (size_t first = 0; first < vector_count; first += kChunkVectors) {
    chunk.size = std::min(kChunkVectors, vector_count - first);
    for (size_t v = 0; v < chunk.size; ++v) {
      const size_t in_group = picked.empty() ? first + v : picked[first + v];
      chunk.devices[v] = &group.vectors[in_group];
      chunk.figures[v] = &figures[in_group];
      chunk.stages[v] = &group.stages[in_group * group.stages_per_vector];
    }
    PlaceChunk(model, group.stages_per_vector, chunk);
    // Of the vectors in which some cell runs.
    ChunkList running;
    ChunkList resident;
    ChunkList offloaded;
    for (size_t v = 0; v < chunk.size; ++v) {
      FigureVector& out = *chunk.figures[v];
      const bool runs = AnyFitIsAtMost(out, v1::FIT_OFFLOAD);
      running.AddIf(runs, v);
      resident.AddIf(runs && chunk.resident[v], v);
      offloaded.AddIf(runs && !chunk.resident[v], v);
      if (runs) continue;
      out.score = out.decode_tokens_per_second = out.ttft_ms = out.user_count =
          out.host_gib = {};
    }
    if (model.decode.token_count == 1 && model.memory.device_count == 1) {
      TimeChunk<true, true>(model, resident, chunk);
      TimeChunk<true, false>(model, offloaded, chunk);
    } else {
      TimeChunk<false, true>(model, resident, chunk);
      TimeChunk<false, false>(model, offloaded, chunk);
    }
    for (const size_t v : running) {
      JudgeDevices(model, *chunk.devices[v],
                   chunk.resident[v] ? kNothingOnHost : chunk.placements[v],
                   chunk.times[v], *chunk.figures[v]);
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
  group.vectors.back().Set(i, device);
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
                     const SimdMachines& machines, FigureVector* figures,
                     PickedVectors picked) {
  if (!machines.stack.has_value()) return false;
  const RunConfig config(catalog, cell, *machines.stack);
  if (IsRefused(config)) return false;
  SolveVectors(DescribeModelTerms(config), machines, picked, figures);
  return true;
}

}  // namespace fitmatrix
