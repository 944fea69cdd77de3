// Counts the cells of a grid that each field of a filter drops.

#ifndef FITMATRIX_ENGINE_SWEEP_CENSUS_H_
#define FITMATRIX_ENGINE_SWEEP_CENSUS_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// Cells that the grid does not want are in no count.
struct Census {
  int64_t passing_count = 0;  // The cells that meet every condition.
  // For each field that is set, the cells that fail it, whatever else they do.
  absl::flat_hash_map<absl::string_view, int64_t> dropped_counts;
};

// Whether TakeCensus() must compute every cell, which it then does with no
// bound. Otherwise it computes none.
bool CensusSolvesCells(const Query& query);

// It runs in parallel. The result is CANCELLED once `cancelled`, which any
// thread may call, returns true.
absl::StatusOr<Census> TakeCensus(const Grid& grid, const Query& query,
                                  absl::FunctionRef<bool()> cancelled);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_CENSUS_H_
