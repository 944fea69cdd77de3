#include "engine/sweep/line_solver.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/answer/runtime_choice.h"
#include "engine/sweep/key.h"

namespace fitmatrix {
namespace {

// Whether the cell has a published file on all of the group's machines or on
// none; or nothing, if that depends on which runtime each gets.
std::optional<bool> IsPublished(const PreparedCatalog& catalog,
                                const Cell& cell, const SimdGroup& group) {
  const auto under = [&](const std::optional<RuntimeStack>& stack) {
    return HasPublishedFile(catalog, cell,
                            stack.has_value() ? &*stack : nullptr);
  };
  const bool usual = under(group.usual.stack);
  if (!group.preferred.stack.has_value() ||
      usual == under(group.preferred.stack))
    return usual;
  return std::nullopt;
}

FigureVector UnsupportedCells() {
  FigureVector cells = {};
  cells.fit.fill(v1::FIT_UNSUPPORTED);
  return cells;
}

}  // namespace

QuantDevices::QuantDevices(const Grid& grid, const Query& query, int quant)
    : groups(grid.estimator->GroupsFor(grid.machines, quant,
                                       grid.prototype.runtime_needs())) {
  for (const SimdGroup& group : *groups) {
    std::vector<PriceVector>& vectors =
        terms.emplace_back(VectorsFor(group.positions.size()));
    for (size_t i = 0; i < group.positions.size(); ++i) {
      const int32_t position = group.positions[i];
      PriceVector& prices = vectors[i / kSimdWidth];
      prices.max_device_count[i % kSimdWidth] =
          query.max_device_counts[position];
      if (query.costs.empty()) continue;
      prices.tier[i % kSimdWidth] =
          query.costs.IsDoubted(position) ? kOutdatedTier : 0;
      if (!query.costs.depends_on_run())
        prices.price[i % kSimdWidth] = query.costs.UnitAmount(position);
    }
  }
}

LineSolver::LineSolver(const Grid& grid, const Query& query)
    : grid_(grid),
      query_(query),
      figures_(VectorsFor(grid.machines.size())),
      unsupported_(figures_.size(), UnsupportedCells()) {}

bool LineSolver::DropsAllAsUnpublished(const Cell& cell,
                                       const SimdGroup& group) const {
  return query_.published_only &&
         IsPublished(grid_.estimator->catalog(), cell, group) == false;
}

bool LineSolver::Solve(const GridLine& line, Cell& cell,
                       const SimdGroup& group) {
  cell.options.set_device_count(group.own_device_count == 0
                                    ? grid_.device_counts[line.count]
                                    : group.own_device_count);
  const bool supported =
      SolveGroup(grid_.estimator->catalog(), cell, group, figures_.data());
  solved_ = (supported ? figures_ : unsupported_).data();
  return supported;
}

LineSolver::Settled LineSolver::Settle(const GridLine& line, const Cell& cell,
                                       const SimdGroup& group,
                                       const std::vector<PriceVector>& terms) {
  const bool all_published =
      !query_.published_only ||
      IsPublished(grid_.estimator->catalog(), cell, group) == true;
  const bool by_run = query_.costs.depends_on_run();
  if (all_published && !by_run) return {.terms = terms.data()};
  run_terms_ = terms;
  return {.terms = run_terms_.data(),
          .unpublished_count = all_published ? 0 : DropUnpublished(cell, group),
          .overpriced_count = by_run ? PriceRuns(line, group) : 0};
}

int32_t LineSolver::DropUnpublished(const Cell& cell, const SimdGroup& group) {
  if (DropsAllAsUnpublished(cell, group)) {
    for (PriceVector& prices : run_terms_) prices.max_device_count = {};
    return static_cast<int32_t>(group.machines.size());
  }
  const PreparedCatalog& catalog = grid_.estimator->catalog();
  Cell moved = cell;
  int32_t count = 0;
  for (size_t i = 0; i < group.machines.size(); ++i) {
    moved.machine = group.machines[i];
    if (HasPublishedFile(catalog, moved,
                         &ChooseRuntime(catalog, moved).runtime->stack))
      continue;
    run_terms_[i / kSimdWidth].max_device_count[i % kSimdWidth] = 0;
    ++count;
  }
  return count;
}

int32_t LineSolver::PriceRuns(const GridLine& line, const SimdGroup& group) {
  int32_t count = 0;
  for (size_t i = 0; i < group.positions.size(); ++i) {
    PriceVector& prices = run_terms_[i / kSimdWidth];
    const size_t lane = i % kSimdWidth;
    const double price =
        query_.costs.AmountOfRun(group.positions[i], line.count, HostKindAt(i));
    prices.price[lane] = price;
    if (query_.max_price > 0 &&
        (price == 0 || price > query_.max_price || prices.tier[lane] != 0)) {
      prices.max_device_count[lane] = 0;
      ++count;
    }
  }
  return count;
}

}  // namespace fitmatrix
