#include "engine/sweep/sweep_cost.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace fitmatrix {
namespace {

constexpr int64_t kCellsPerTask = 1 << 16;
constexpr int64_t kLineCostInCells = 64;  // Working out its model's terms.

}  // namespace

int64_t LinesPerTask(const Grid& grid) {
  return std::max<int64_t>(
      1, kCellsPerTask / (std::ssize(grid.machines) + kLineCostInCells));
}

}  // namespace fitmatrix
