// How long a sweep takes at worst, when no bound skips anything. The unit is
// one cell of a grid that has many machines.

#ifndef FITMATRIX_ENGINE_SWEEP_SWEEP_COST_H_
#define FITMATRIX_ENGINE_SWEEP_SWEEP_COST_H_

#include <cstdint>

#include "engine/sweep/grid.h"

namespace fitmatrix {

// The lines that make a task of a few hundred microseconds. At least 1.
int64_t LinesPerTask(const Grid& grid);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_SWEEP_COST_H_
