#include "engine/sweep/line_solver.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/answer/runtime_choice.h"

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

}  // namespace

LineSolver::LineSolver(const Grid& grid, const Query& query)
    : grid_(grid), query_(query) {}

RankingTerms LineSolver::MoveTo(const GridLine& line, const MachineGroup& group,
                                Cell& cell) const {
  const bool bare = group.machines->own_device_count == 0;
  const int32_t count =
      bare ? grid_.device_counts[line.count] : group.machines->own_device_count;
  cell.options.set_device_count(count);
  return {
      .rank_by = query_.rank_by,
      .filter = query_.FilterFor(line),
      .device_count = count,
      .priced_count = bare && !query_.costs.depends_on_run() ? 1.0 * count : 1};
}

bool LineSolver::DropsAllAsUnpublished(const Cell& cell,
                                       const MachineGroup& group) const {
  return query_.published_only && IsPublished(grid_.estimator->catalog(), cell,
                                              *group.machines) == false;
}

bool LineSolver::Solve(const Cell& cell, const MachineGroup& group,
                       absl::Span<const uint32_t> picked) {
  picked_ = picked;
  // Many tasks solve nothing, so the space is not taken until it is needed.
  if (figures_.size() < group.vector_count())
    figures_.resize(group.vector_count());
  supported_ = SolveGroup(grid_.estimator->catalog(), cell, *group.machines,
                          figures_.data(), picked);
  if (!supported_ && unsupported_.size() < group.vector_count()) {
    FigureVector cells = {};
    cells.fit.fill(v1::FIT_UNSUPPORTED);
    unsupported_.resize(group.vector_count(), cells);
  }
  return supported_;
}

LineSolver::Settled LineSolver::Settle(const GridLine& line, const Cell& cell,
                                       const MachineGroup& group) {
  const bool all_published =
      !query_.published_only ||
      IsPublished(grid_.estimator->catalog(), cell, *group.machines) == true;
  const bool by_run = query_.costs.depends_on_run();
  if (all_published && !by_run) return {.terms = group.prices.data()};
  run_terms_.resize(figures_.size());
  for (const uint32_t v : picked_) run_terms_[v] = group.prices[v];
  return {.terms = run_terms_.data(),
          .unpublished_count = all_published ? 0 : DropUnpublished(cell, group),
          .overpriced_count = by_run ? PriceRuns(line, group) : 0};
}

template <typename Drops>
int32_t LineSolver::DropIf(const MachineGroup& group, const Drops& drops) {
  int32_t count = 0;
  for (const size_t v : picked_) {
    const size_t end = std::min((v + 1) * kSimdWidth, group.positions.size());
    for (size_t i = v * kSimdWidth; i < end; ++i) {
      if (!drops(i)) continue;
      run_terms_[v].max_device_count[i % kSimdWidth] = 0;
      ++count;
    }
  }
  return count;
}

int32_t LineSolver::DropUnpublished(const Cell& cell,
                                    const MachineGroup& group) {
  if (DropsAllAsUnpublished(cell, group))
    return DropIf(group, [](size_t /*i*/) { return true; });
  const PreparedCatalog& catalog = grid_.estimator->catalog();
  Cell moved = cell;
  return DropIf(group, [&](size_t i) {
    moved.machine = group.machines->machines[i];
    return !HasPublishedFile(catalog, moved,
                             &ChooseRuntime(catalog, moved).runtime->stack);
  });
}

int32_t LineSolver::PriceRuns(const GridLine& line, const MachineGroup& group) {
  return DropIf(group, [&](size_t i) {
    PriceVector& prices = run_terms_[i / kSimdWidth];
    const double price = prices.price[i % kSimdWidth] =
        query_.costs.AmountOfRun(group.positions[i], line.count, HostKindAt(i));
    return query_.max_price > 0 && (price == 0 || price > query_.max_price ||
                                    prices.tier[i % kSimdWidth] != 0);
  });
}

}  // namespace fitmatrix
