// Many machines side by side, so that the formula runs on a vector of them.

#ifndef FITMATRIX_ENGINE_ESTIMATE_SIMD_DEVICE_GROUPS_H_
#define FITMATRIX_ENGINE_ESTIMATE_SIMD_DEVICE_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/estimate/formula.h"
#include "engine/estimate/simd/lanes.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"
#include "engine/runtime/select.h"

namespace fitmatrix {

using DeviceVector = VectorOf<DeviceTerms>;

// The Figures of kSimdWidth cells.
struct alignas(kSimdBytes) FigureVector {
  Simd<int32_t> fit;
  Simd<float> score;
  Simd<float> decode_tokens_per_second;
  Simd<float> ttft_ms;
  Simd<float> user_count;
  Simd<float> host_gib;
  Simd<float> required_gib;

  Figures At(size_t i) const {
    return {.fit = static_cast<v1::Fit>(fit[i]),
            .score = score[i],
            .decode_tokens_per_second = decode_tokens_per_second[i],
            .ttft_ms = ttft_ms[i],
            .user_count = user_count[i],
            .host_gib = host_gib[i],
            .required_gib = required_gib[i]};
  }
  void Set(size_t i, const Figures& figures) {
    fit[i] = figures.fit;
    score[i] = figures.score;
    decode_tokens_per_second[i] = figures.decode_tokens_per_second;
    ttft_ms[i] = figures.ttft_ms;
    user_count[i] = figures.user_count;
    host_gib[i] = figures.host_gib;
    required_gib[i] = figures.required_gib;
  }
};

// Machines that run one quant through the same stack on as many devices, and so
// share a model's terms.
struct SimdMachines {
  std::optional<RuntimeStack> stack;  // None if they have no such runtime.
  size_t stages_per_vector = 1;
  std::vector<DeviceVector> vectors;  // The last is padded with copies.
  std::vector<StageMemory<kSimdWidth>> stages;  // Those of each vector in turn.
};

// The machines that have the same choice of stacks for one quant.
struct SimdGroup {
  int32_t own_device_count = 0;  // 0 for bare devices.
  std::vector<const PreparedMachine*> machines;
  std::vector<int32_t> positions;  // Of each, in the list that was grouped.
  SimdMachines usual;              // Under SelectRuntime().
  SimdMachines preferred;          // Under PreferredRuntime().
};

// Sorts `machines` into groups.
std::vector<SimdGroup> GroupMachines(
    const PreparedCatalog& catalog,
    absl::Span<const PreparedMachine* const> machines, int quant,
    const RuntimeNeeds& needs);

// The vectors of a group that are wanted, in order. Empty for all of them.
using PickedVectors = absl::Span<const uint32_t>;

// Writes the figures of `cell`, whose own machine is not read, on each of
// `machines` that is picked. Returns false, and writes nothing, if all are
// FIT_UNSUPPORTED.
//
// REQUIRES: `figures` has room for as many vectors as `machines` has. The cell
// has their device count, if they have one, and no traffic or
// memory_utilization.
bool SolveSideBySide(const PreparedCatalog& catalog, const Cell& cell,
                     const SimdMachines& machines, FigureVector* figures,
                     PickedVectors picked);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_SIMD_DEVICE_GROUPS_H_
