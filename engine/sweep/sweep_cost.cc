#include "engine/sweep/sweep_cost.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "engine/answer/runtime_choice.h"
#include "engine/sweep/census.h"

namespace fitmatrix {
namespace {

// To work out a line's terms for one group of machines.
constexpr int64_t kGroupCost = 100;
// To lay one machine out for one quant.
constexpr int64_t kLayoutCost = 250;
// To solve one cell by itself, and then the steady state of its traffic.
constexpr int64_t kTrafficCellCost = 3 * int64_t{kScalarCellWeight};
// A few hundred microseconds.
constexpr int64_t kTaskCost = 1 << 16;

int64_t CellCost(const v1::Options& options) {
  if (options.has_traffic()) return kTrafficCellCost;
  return NeedsScalarSolve(options) ? kScalarCellWeight : 1;
}

// Machines are also apart if their runtimes differ, which for most quants they
// do not.
int64_t GroupCountOf(const Grid& grid) {
  absl::flat_hash_set<std::pair<int32_t, bool>> kinds;
  for (const PreparedMachine* machine : grid.machines) {
    kinds.emplace(machine->own_device_count, machine->mixed);
  }
  return std::ssize(kinds);
}

}  // namespace

int64_t SweepCost(const Grid& grid, const Query& query) {
  const int64_t machines = std::ssize(grid.machines);
  const int64_t lines_per_file =
      std::ssize(grid.workloads) * std::ssize(grid.device_counts);
  const int64_t file_cost =
      lines_per_file * ((machines * CellCost(grid.prototype.options)) +
                        (GroupCountOf(grid) * kGroupCost));
  const auto pass_cost = [&](int64_t models, int64_t quants) {
    return quants * ((models * file_cost) + (machines * kLayoutCost));
  };
  const int64_t ranking = pass_cost(absl::c_count(query.kept_models, true),
                                    absl::c_count(query.kept_quants, true));
  if (!query.explain) return ranking;
  const int64_t census =
      CensusSolvesCells(query)
          ? pass_cost(std::ssize(grid.models), std::ssize(grid.quants))
          : 0;
  const bool counts_rows = !query.KeepsEveryCell() && !query.basket.has_value();
  return ranking + census + (counts_rows ? ranking : 0);
}

int64_t LinesPerTask(const Grid& grid) {
  const int64_t line_cost =
      (std::ssize(grid.machines) * CellCost(grid.prototype.options)) +
      kGroupCost;
  return std::max<int64_t>(1, kTaskCost / line_cost);
}

}  // namespace fitmatrix
