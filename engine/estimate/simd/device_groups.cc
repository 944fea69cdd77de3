#include "engine/estimate/simd/device_groups.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "engine/estimate/refusal.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/vector_loop.h"

namespace fitmatrix {
namespace {

// Fills `to` with `machines`, each under its choice in `choices`.
void LayOut(const PreparedCatalog& catalog,
            absl::Span<const PreparedMachine* const> machines,
            absl::Span<const RuntimeChoice> choices, int quant,
            SimdMachines& to) {
  if (!to.stack.has_value()) return;
  to.vectors.resize(VectorsFor(machines.size()));
  for (size_t i = 0; i < machines.size(); ++i) {
    const size_t v = i / kSimdWidth;
    const size_t lane = i % kSimdWidth;
    to.vectors[v].Set(
        lane, DescribeDeviceTerms(catalog, *machines[i], choices[i], quant));
    const StageList stages = DescribeStages(*machines[i], *choices[i].runtime);
    to.stages_per_vector = stages.size();
    to.stages.resize(to.vectors.size() * stages.size());
    const auto set = [lane](float value, Simd<float>& lanes) {
      if (lane == 0) lanes.fill(value);
      lanes[lane] = value;
    };
    for (size_t stage = 0; stage < stages.size(); ++stage) {
      StageMemory<kSimdWidth>& memory = to.stages[(v * stages.size()) + stage];
      set(stages[stage].free_gib[0], memory.free_gib);
      set(stages[stage].headroom_gib[0], memory.headroom_gib);
    }
  }
}

bool HasStack(const RuntimeChoice& choice,
              const std::optional<RuntimeStack>& stack) {
  return choice.runtime == nullptr ? !stack.has_value()
                                   : stack == choice.runtime->stack;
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
  order.reserve(machines.size());
  for (const PreparedMachine* machine : machines) {
    order.emplace_back(machine->largest->memory_kind,
                       machine->is_bare()
                           ? machine->largest->memory.gib
                           : machine->Total(&v1::Hardware::memory_gib, 1),
                       order.size());
  }
  std::ranges::sort(order);

  struct Choices {
    std::vector<RuntimeChoice> usual;
    std::vector<RuntimeChoice> preferred;
  };
  std::vector<SimdGroup> groups;
  std::vector<Choices> choices;  // By group.
  for (const auto& [kind, gib, position] : order) {
    const PreparedMachine& machine = *machines[position];
    const RuntimeChoice usual =
        SelectRuntime(catalog.runtimes(), machine, quant, needs);
    const RuntimeChoice preferred =
        PreferredRuntime(catalog.runtimes(), machine, quant, needs, usual);
    const size_t g =
        std::ranges::find_if(groups,
                             [&](const SimdGroup& each) {
                               return each.own_device_count ==
                                          machine.own_device_count &&
                                      HasStack(usual, each.usual.stack) &&
                                      HasStack(preferred, each.preferred.stack);
                             }) -
        groups.begin();
    if (g == groups.size()) {
      groups.push_back({.own_device_count = machine.own_device_count,
                        .usual = {.stack = StackIn(usual)},
                        .preferred = {.stack = StackIn(preferred)}});
      choices.emplace_back();
    }
    groups[g].machines.push_back(&machine);
    groups[g].positions.push_back(position);
    if (usual.runtime != nullptr) choices[g].usual.push_back(usual);
    if (preferred.runtime != nullptr) choices[g].preferred.push_back(preferred);
  }
  for (size_t g = 0; g < groups.size(); ++g) {
    SimdGroup& group = groups[g];
    LayOut(catalog, group.machines, choices[g].usual, quant, group.usual);
    LayOut(catalog, group.machines, choices[g].preferred, quant,
           group.preferred);
  }
  return groups;
}

bool SolveSideBySide(const PreparedCatalog& catalog, const Cell& cell,
                     const SimdMachines& machines, FigureVector* figures,
                     PickedVectors picked) {
  if (!machines.stack.has_value()) return false;
  const RunConfig config(catalog, cell, *machines.stack);
  if (IsRefused(config)) return false;
  SolvePicked(DescribeModelTerms(config), machines, picked, figures);
  return true;
}

}  // namespace fitmatrix
