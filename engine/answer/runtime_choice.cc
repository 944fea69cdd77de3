#include "engine/answer/runtime_choice.h"

#include <algorithm>
#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "engine/answer/run.h"
#include "engine/estimate/refusal.h"

namespace fitmatrix {
namespace {

bool OnlyUsualIsPublished(const PreparedCatalog& catalog, const Cell& cell,
                          const RuntimeStack& usual,
                          const RuntimeStack& preferred) {
  return HasPublishedFile(catalog, cell, &usual) &&
         !HasPublishedFile(catalog, cell, &preferred);
}

// Where neither runs, being too large says more than being unsupported.
bool GivesWay(v1::Fit preferred, v1::Fit usual) {
  return !Runs(preferred) && usual < preferred;
}

v1::Fit FitUnder(const PreparedCatalog& catalog, const Cell& cell,
                 const RuntimeChoice& choice) {
  const RunConfig config(catalog, cell, *choice.runtime);
  return IsRefused(config) ? v1::FIT_UNSUPPORTED
                           : SolvedRun(config, choice).fit();
}

// Calls `visit(v, lane)` for each machine of the picked vectors.
template <typename Visit>
void ForEachPicked(const SimdGroup& group, PickedVectors picked,
                   const Visit& visit) {
  const size_t machine_count = group.machines.size();
  const size_t count =
      picked.empty() ? VectorsFor(machine_count) : picked.size();
  for (size_t k = 0; k < count; ++k) {
    const size_t v = picked.empty() ? k : picked[k];
    const size_t lanes = std::min(kSimdWidth, machine_count - (v * kSimdWidth));
    for (size_t lane = 0; lane < lanes; ++lane) visit(v, lane);
  }
}

void SolveOneByOne(const PreparedCatalog& catalog, Cell cell,
                   const SimdGroup& group, FigureVector* figures,
                   PickedVectors picked) {
  figures[VectorsFor(group.machines.size()) - 1] = {};
  ForEachPicked(group, picked, [&](size_t v, size_t lane) {
    cell.machine = group.machines[(v * kSimdWidth) + lane];
    figures[v].Set(lane,
                   EstimateUnder(catalog, cell, ChooseRuntime(catalog, cell)));
  });
}

}  // namespace

bool HasPublishedFile(const PreparedCatalog& catalog, const Cell& cell,
                      const RuntimeStack* stack) {
  const QuantFiles& quant = cell.model->quants[cell.quant];
  if (stack == nullptr) return quant.published;
  return quant
      .files[catalog.contents().runtimes(stack->engine).rules().format()]
      .published;
}

RuntimeChoice ChooseRuntime(const PreparedCatalog& catalog, const Cell& cell) {
  const RuntimeNeeds needs = cell.runtime_needs();
  const RuntimeChoice usual =
      SelectRuntime(catalog.runtimes(), *cell.machine, cell.quant, needs);
  const RuntimeChoice preferred = PreferredRuntime(
      catalog.runtimes(), *cell.machine, cell.quant, needs, usual);
  if (preferred.runtime == nullptr) return usual;
  if (usual.runtime == nullptr) return preferred;
  if (OnlyUsualIsPublished(catalog, cell, usual.runtime->stack,
                           preferred.runtime->stack))
    return usual;
  const v1::Fit fit = FitUnder(catalog, cell, preferred);
  return !Runs(fit) && GivesWay(fit, FitUnder(catalog, cell, usual))
             ? usual
             : preferred;
}

int RuntimeToName(const RunConfig& config, const DeviceRuntime& runtime,
                  v1::Fit fit) {
  const PreparedCatalog& catalog = config.catalog;
  const Cell& cell = config.cell;
  const bool simple =
      !cell.runtime.has_value() && fit != v1::FIT_OFFLOAD &&
      cell.options.concurrency() == 1 && !cell.options.has_traffic() &&
      cell.options.device_count() == 1 && cell.options.cpu_moe_layers() == 0;
  const DeviceRuntime* front_end =
      simple ? FrontEndFor(catalog.runtimes(), *cell.machine, runtime,
                           cell.cache_type)
             : nullptr;
  if (front_end == nullptr) return runtime.stack.runtime;
  const RunConfig other(catalog, cell, *front_end);
  const bool will_do = !IsRefused(other) &&
                       other.file_bytes == config.file_bytes &&
                       other.vision_bytes == config.vision_bytes;
  return (will_do ? *front_end : runtime).stack.runtime;
}

bool SolveGroup(const PreparedCatalog& catalog, const Cell& cell,
                const SimdGroup& group, FigureVector* figures,
                PickedVectors picked) {
  const auto& usual = group.usual.stack;
  const auto& preferred = group.preferred.stack;
  if (!usual.has_value() && !preferred.has_value()) return false;
  if (NeedsScalarSolve(cell.options)) {
    SolveOneByOne(catalog, cell, group, figures, picked);
    return true;
  }
  if (!preferred.has_value() ||
      (usual.has_value() &&
       OnlyUsualIsPublished(catalog, cell, *usual, *preferred)) ||
      !SolveSideBySide(catalog, cell, group.preferred, figures, picked)) {
    return SolveSideBySide(catalog, cell, group.usual, figures, picked);
  }
  absl::InlinedVector<FigureVector, 4> others(group.usual.vectors.size());
  if (!SolveSideBySide(catalog, cell, group.usual, others.data(), picked))
    return true;
  ForEachPicked(group, picked, [&](size_t v, size_t lane) {
    const Figures other = others[v].At(lane);
    if (GivesWay(figures[v].At(lane).fit, other.fit))
      figures[v].Set(lane, other);
  });
  return true;
}

}  // namespace fitmatrix
