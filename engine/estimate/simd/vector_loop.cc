// CMakeLists.txt gives this file flags of its own.

#include "engine/estimate/simd/vector_loop.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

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

// A chunk is up to 32 vectors, and a set of them is a bit for each.
constexpr size_t kChunkVectors = 32;
using VectorSet = uint32_t;

// Calls `visit(v)` for each vector in `set`.
template <typename Visit>
void ForEachIn(VectorSet set, const Visit& visit) {
  for (; set != 0; set &= set - 1)
    visit(static_cast<size_t>(std::countr_zero(set)));
}

// Finds the vectors in which some lane meets a condition. It looks across the
// lanes once for a whole chunk, since that is slow.
struct alignas(kSimdBytes) VectorTally {
  void AddIf(bool met, size_t i, VectorSet vector) {
    lanes[i] |= met ? vector : 0;
  }
  VectorSet Found() const {
    VectorSet found = 0;
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < kSimdWidth; ++i) found |= lanes[i];
    return found;
  }

  Simd<VectorSet> lanes = {};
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
// Adds `vector` to `open` if this one does.
void FitDevices(const ModelTerms& model, const DeviceVector& __restrict devices,
                VectorSet vector, VectorTally& __restrict open,
                FigureVector& __restrict out) {
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const DeviceMemory memory = FITMATRIX_LANE(devices, memory, i);
    const Footprint footprint = MeasureFootprint(model.memory, memory);
    out.fit[i] =
        FitWithoutOffload(model.memory, model.offloadable, memory, footprint);
    out.required_gib[i] = footprint.required_gib;
    open.AddIf(
        OffloadMayHelp(model.memory, model.offloadable, memory, footprint), i,
        vector);
  }
}

void PlaceDevices(const ModelTerms& model,
                  const DeviceVector& __restrict devices,
                  PlacementVector& __restrict placements,
                  FigureVector& __restrict out) {
  FITMATRIX_KEEP_LOOP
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

// Whether it is one user on one device, under an engine that launches no
// kernels one by one.
bool IsAlone(const ModelTerms& model) {
  return model.decode.token_count == 1 && model.memory.device_count == 1 &&
         model.prefill.eager_launch_count == 0;
}

// Most cells are so (kAlone), with nothing on the host (kResident), and half of
// the formula's work is then 0. Its cost may as well be 0 too, which the
// compiler can see, and so leave those terms out.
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
    if (kAlone) costs.pipeline_efficiency = costs.seconds_per_eager_launch = 0;
    const StepTime step = {.host_s = kResident ? 0 : out.host_s[i],
                           .total_s = out.step_s[i]};
    out.ttft_s[i] = TimeToFirstToken(
        model, step,
        TimePrompt(model.prefill, costs,
                   LinksAt<kAlone, kResident>(model, devices, i),
                   PlacementAt<kResident>(placements, i), step.host_s));
  }
}

struct Chunk {
  // Of those `among`, the vectors in which some cell has `fit` or better.
  VectorSet WithFit(VectorSet among, int32_t fit) const {
    VectorTally tally;
    ForEachIn(among, [&](size_t v) {
      const Simd<int32_t>& fits = figures[v]->fit;
      FITMATRIX_KEEP_LOOP
      for (size_t i = 0; i < kSimdWidth; ++i)
        tally.AddIf(fits[i] <= fit, i, VectorSet{1} << v);
    });
    return tally.Found();
  }

  VectorSet all = 0;
  std::array<const DeviceVector*, kChunkVectors> devices;
  std::array<FigureVector*, kChunkVectors> figures;
  std::array<const StageMemory<kSimdWidth>*, kChunkVectors> stages;
  std::array<PlacementVector, kChunkVectors> placements;  // Of those offloaded.
  std::array<TimeVector, kChunkVectors> times;
};

void JudgeDevices(const ModelTerms& model,
                  const DeviceVector& __restrict devices,
                  const PlacementVector& __restrict placements,
                  const TimeVector& __restrict times,
                  FigureVector& __restrict out) {
  FITMATRIX_KEEP_LOOP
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

// Decides the fit of every cell of `chunk`. Returns the vectors that have a
// placement; the others have nothing on the host.
VectorSet PlaceChunk(const ModelTerms& model, size_t stage_count,
                     Chunk& chunk) {
  VectorTally tally;
  ForEachIn(chunk.all, [&](size_t v) {
    FitDevices(model, *chunk.devices[v], VectorSet{1} << v, tally,
               *chunk.figures[v]);
  });
  VectorSet placed =
      model.offloadable.placed_by_hand > 0 ? chunk.all : tally.Found();
  if (model.memory.stage_count > 1) {
    const LayerSizes sizes(model.memory, model.offloadable);
    ForEachIn(chunk.all, [&](size_t v) {
      if (!SplitLayers(model, sizes, *chunk.devices[v],
                       {chunk.stages[v], stage_count}, (placed >> v & 1) == 0,
                       chunk.placements[v], *chunk.figures[v]))
        placed |= VectorSet{1} << v;
    });
  } else {
    ForEachIn(placed, [&](size_t v) {
      PlaceDevices(model, *chunk.devices[v], chunk.placements[v],
                   *chunk.figures[v]);
    });
  }
  ForEachIn(chunk.WithFit(placed, kFitUndecided), [&](size_t v) {
    SearchUndecided(model.memory, model.offloadable, *chunk.devices[v],
                    {chunk.stages[v], stage_count}, chunk.placements[v],
                    *chunk.figures[v]);
  });
  return placed;
}

template <bool kAlone, bool kResident>
void TimeChunk(const ModelTerms& model, VectorSet vectors, Chunk& chunk) {
  ForEachIn(vectors, [&](size_t v) {
    TimeSteps<kAlone, kResident>(model, *chunk.devices[v], chunk.placements[v],
                                 chunk.times[v]);
  });
  ForEachIn(vectors, [&](size_t v) {
    TimePrompts<kAlone, kResident>(model, *chunk.devices[v],
                                   chunk.placements[v], chunk.times[v]);
  });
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
    const size_t size = std::min(kChunkVectors, vector_count - first);
    chunk.all = ~VectorSet{0} >> (kChunkVectors - size);
    for (size_t v = 0; v < size; ++v) {
      const size_t in_group = picked.empty() ? first + v : picked[first + v];
      chunk.devices[v] = &group.vectors[in_group];
      chunk.figures[v] = &figures[in_group];
      chunk.stages[v] = &group.stages[in_group * group.stages_per_vector];
    }
    const VectorSet placed = PlaceChunk(model, group.stages_per_vector, chunk);
    const VectorSet running = chunk.WithFit(chunk.all, v1::FIT_OFFLOAD);
    ForEachIn(chunk.all & ~running, [&](size_t v) {
      FigureVector& out = *chunk.figures[v];
      out.score = out.decode_tokens_per_second = out.ttft_ms = out.user_count =
          out.host_gib = {};
    });
    if (IsAlone(model)) {
      TimeChunk<true, true>(model, running & ~placed, chunk);
      TimeChunk<true, false>(model, running & placed, chunk);
    } else {
      TimeChunk<false, true>(model, running & ~placed, chunk);
      TimeChunk<false, false>(model, running & placed, chunk);
    }
    ForEachIn(running, [&](size_t v) {
      JudgeDevices(
          model, *chunk.devices[v],
          (placed >> v & 1) != 0 ? chunk.placements[v] : kNothingOnHost,
          chunk.times[v], *chunk.figures[v]);
    });
  }
}

#undef FITMATRIX_LANE

}  // namespace

void SolvePicked(const ModelTerms& model, const SimdMachines& machines,
                 PickedVectors picked, FigureVector* figures) {
  SolveVectors(model, machines, picked, figures);
}

}  // namespace fitmatrix
