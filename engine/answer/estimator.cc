#include "engine/answer/estimator.h"

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/answer/evaluation.h"
#include "engine/answer/run.h"
#include "engine/answer/runtime_choice.h"
#include "engine/estimate/unit_costs.h"
#include "engine/runtime/select.h"

namespace fitmatrix {

std::shared_ptr<const Estimator> Estimator::Create(
    std::shared_ptr<const Catalog> catalog) {
  return std::shared_ptr<const Estimator>(new Estimator(std::move(catalog)));
}

Estimator::Estimator(std::shared_ptr<const Catalog> catalog)
    : catalog_(std::move(catalog)),
      default_groups_(catalog_.contents().quants_size()) {
  for (int i = 0; i < catalog_.contents().hardware_size(); ++i) {
    all_hardware_.push_back(&catalog_.bare_device(i));
  }
  for (int quant = 0; quant < catalog_.contents().quants_size(); ++quant) {
    int first = 0;
    while (!CostAlike(catalog_, quant, first)) ++first;
    first_alike_quants_.push_back(first);
  }
}

void Estimator::Evaluate(const Cell& cell, v1::Evaluation* evaluation) const {
  WriteEvaluation(catalog_, cell, evaluation);
}

Figures Estimator::Estimate(const Cell& cell) const {
  return EstimateUnder(catalog_, cell, ChooseRuntime(catalog_, cell));
}

std::vector<Figures> Estimator::EstimateOnEveryDevice(const Cell& cell) const {
  std::vector<Figures> figures(all_hardware_.size());
  std::vector<FigureVector> vectors(VectorsFor(figures.size()));
  const SharedGroups groups =
      GroupsFor(all_hardware_, cell.quant, cell.runtime_needs());
  for (const SimdGroup& group : *groups) {
    if (!SolveGroup(catalog_, cell, group, vectors.data())) continue;
    for (size_t member = 0; member < group.positions.size(); ++member) {
      figures[group.positions[member]] =
          vectors[member / kSimdWidth].At(member % kSimdWidth);
    }
  }
  return figures;
}

bool Estimator::PlainlyFails(const Cell& cell) const {
  // The user's own file may be smaller, or of a quant that is not offered.
  if (cell.file_gib > 0) return false;
  const double room_gib =
      cell.machine->UsableGib(cell.options.device_count()) +
      (cell.device().has_dedicated_memory() ? cell.host_memory_gib() : 0);
  return cell.model->quants[cell.quant].least_loaded_gib > room_gib;
}

Estimator::SharedGroups Estimator::GroupsFor(
    const std::vector<const PreparedMachine*>& machines, int quant,
    const RuntimeNeeds& needs) const {
  const auto build = [&] {
    return std::make_shared<const std::vector<SimdGroup>>(
        GroupMachines(catalog_, machines, quant, needs));
  };
  const RuntimeNeeds usual = {.several_users = needs.several_users};
  if (needs != usual || !IsEveryDevice(machines)) return build();
  LazyGroups& lazy =
      default_groups_[FirstAlikeQuant(quant)][needs.several_users ? 1 : 0];
  std::call_once(lazy.built, [&] { lazy.groups = build(); });
  return lazy.groups;
}

}  // namespace fitmatrix
