// Solves one line of a grid on a group of its machines, and settles the prices
// and conditions that depend on how each cell is run.

#ifndef FITMATRIX_ENGINE_SWEEP_LINE_SOLVER_H_
#define FITMATRIX_ENGINE_SWEEP_LINE_SOLVER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/answer/estimator.h"
#include "engine/estimate/simd/device_groups.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// What ranking and filtering need to know of kSimdWidth machines.
struct alignas(32) PriceVector {
  Simd<double> price;   // Of the whole machine, or of one bare device.
  Simd<uint32_t> tier;  // kOutdatedTier, or 0.
  Simd<int32_t> max_device_count;  // 0 in the padding, which filters it out.
};

// A grid's machines as they run one of its quants.
struct QuantDevices {
  QuantDevices() = default;
  QuantDevices(const Grid& grid, const Query& query, int quant);

  Estimator::SharedGroups groups;
  std::vector<std::vector<PriceVector>> terms;  // By group.
};

// One thread's scratch space. In each method `cell` is `line`'s.
class LineSolver {
 public:
  struct Settled {
    // The group's, at the cost of each run, and allowing no device where the
    // filter drops the cell for what follows. They last until the next call.
    const PriceVector* terms = nullptr;
    int32_t unpublished_count = 0;
    int32_t overpriced_count = 0;  // 0 unless the cost depends on the run.
  };

  // Both must outlive it.
  LineSolver(const Grid& grid, const Query& query);

  // Whether published_only is quickly seen to drop the whole group.
  bool DropsAllAsUnpublished(const Cell& cell, const SimdGroup& group) const;

  // Gives `cell` the group's device count, and fills figures(). Returns false
  // if all are plainly FIT_UNSUPPORTED.
  bool Solve(const GridLine& line, Cell& cell, const SimdGroup& group);

  // These three are about the last call to Solve().
  const FigureVector* figures() const { return solved_; }
  Settled Settle(const GridLine& line, const Cell& cell, const SimdGroup& group,
                 const std::vector<PriceVector>& terms);
  // That of the group's `i`th machine.
  int32_t HostKindAt(size_t i) const {
    const FigureVector& vector = solved_[i / kSimdWidth];
    return query_.costs.HostKindOf(vector.fit[i % kSimdWidth],
                                   vector.host_gib[i % kSimdWidth]);
  }

 private:
  // Each changes run_terms_, and returns how many cells it dropped.
  int32_t DropUnpublished(const Cell& cell, const SimdGroup& group);
  int32_t PriceRuns(const GridLine& line, const SimdGroup& group);

  const Grid& grid_;
  const Query& query_;
  std::vector<FigureVector> figures_;
  std::vector<FigureVector> unsupported_;
  const FigureVector* solved_ = nullptr;  // One of those two.
  std::vector<PriceVector> run_terms_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_LINE_SOLVER_H_
