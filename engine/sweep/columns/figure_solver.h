// Finds the Figures of many cells of a grid, given in any order.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_FIGURE_SOLVER_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_FIGURE_SOLVER_H_

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/types/span.h"
#include "engine/answer/estimator.h"
#include "engine/estimate/figures.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"

namespace fitmatrix {

// Where a cell is in its grid.
struct GridPosition {
  GridLine line;
  uint32_t machine = 0;
};

std::vector<GridPosition> PositionsOf(const Grid& grid,
                                      absl::Span<const Key> keys);

// Cells that share a line are solved side by side, as in a sweep, and stray
// ones one at a time. Both give the same bits.
class FigureSolver {
 public:
  // `grid` must outlive it.
  explicit FigureSolver(const Grid& grid);

  // Runs in the caller's TBB arena.
  std::vector<Figures> Solve(absl::Span<const GridPosition> cells);

 private:
  // The grid's machines as they run one quant.
  struct Lanes {
    std::once_flag built;
    Estimator::SharedGroups groups;
    // With the groups' vectors end to end: their number, and by machine.
    size_t vector_count = 0;
    std::vector<uint32_t> lane_of;
  };

  bool IsWorthVectors(size_t cell_count) const;
  const Lanes& LanesFor(uint32_t quant);
  // Overwrites `vectors` with the figures of `line` on every machine.
  void SolveLine(const GridLine& line, const Lanes& lanes, Cell& cell,
                 std::vector<FigureVector>& vectors) const;

  const Grid& grid_;
  std::vector<Lanes> lanes_;  // By position in the grid's quants.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_FIGURE_SOLVER_H_
