// How long a sweep takes at worst, when no bound skips anything. The unit is
// one cell of a grid that has many machines, which takes a few nanoseconds.

#ifndef FITMATRIX_ENGINE_SWEEP_SWEEP_COST_H_
#define FITMATRIX_ENGINE_SWEEP_SWEEP_COST_H_

#include <cstdint>

#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// The cost of the first sweep for `query`, with any census. Later ones cost no
// more. It takes time in proportion to the machines.
int64_t SweepCost(const Grid& grid, const Query& query);

// The lines that make a task of a few hundred microseconds. At least 1.
int64_t LinesPerTask(const Grid& grid);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_SWEEP_COST_H_
