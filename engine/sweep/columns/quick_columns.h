// The columns that follow from a cell's place in the grid and its Figures, with
// no need of its whole v1::Evaluation. A test holds each to what that gives.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_QUICK_COLUMNS_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_QUICK_COLUMNS_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/estimate/figures.h"
#include "engine/sweep/columns/figure_solver.h"
#include "engine/sweep/grid.h"

namespace fitmatrix {

// Some cells of a grid. The two lists are in the same order.
struct SolvedCells {
  const Grid& grid;
  absl::Span<const GridPosition> positions;
  absl::Span<const Figures> figures;
};

struct QuickColumn {
  absl::string_view path;
  // Packs the value for each cell into `values`. For an enum that is its
  // number, and for a string a small number that `text` takes.
  void (*fill)(const SolvedCells& cells, char* values);
  absl::string_view (*text)(const Grid& grid, uint32_t number) = nullptr;
  bool serves_traffic = true;  // Figures do not say that a server is saturated.
};

// Returns null if there is none for cells with these options.
const QuickColumn* FindQuickColumn(absl::string_view path,
                                   const v1::Options& options);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_QUICK_COLUMNS_H_
