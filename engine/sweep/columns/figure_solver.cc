#include "engine/sweep/columns/figure_solver.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/answer/runtime_choice.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

constexpr size_t kLinesPerTask = 8;
constexpr uint32_t kNoCell = ~uint32_t{0};

// The cells on one line, as a list that runs back from the last.
struct LineCells {
  uint32_t last = kNoCell;
  uint32_t count = 0;
};

}  // namespace

std::vector<GridPosition> PositionsOf(const Grid& grid,
                                      absl::Span<const Key> keys) {
  std::vector<GridPosition> positions(keys.size());
  GridPosition at;
  // The axes are the digits of an index. Adding the step from the last key to
  // them takes no division where it is 1, as in grid order.
  uint64_t last_index = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].index < last_index) {
      at = {};
      last_index = 0;
    }
    uint64_t carry = keys[i].index - last_index;
    last_index = keys[i].index;
    const auto add = [&carry](uint32_t& digit, size_t base) {
      const uint64_t sum = digit + carry;
      carry = sum < base ? 0 : sum == base ? 1 : sum / base;
      digit = static_cast<uint32_t>(sum - (carry * base));
    };
    add(at.line.count, grid.device_counts.size());
    add(at.line.workload, grid.workloads.size());
    add(at.line.quant, grid.quants.size());
    add(at.machine, grid.machines.size());
    at.line.model += static_cast<uint32_t>(carry);
    positions[i] = at;
  }
  return positions;
}

FigureSolver::FigureSolver(const Grid& grid)
    : grid_(grid), lanes_(grid.quants.size()) {}

std::vector<Figures> FigureSolver::Solve(absl::Span<const GridPosition> cells) {
  std::vector<LineCells> lines;
  std::vector<uint32_t> before(cells.size());  // On the same line.
  absl::flat_hash_map<uint64_t, size_t> by_first_index;
  for (uint32_t i = 0; i < cells.size(); ++i) {
    const auto [entry, is_new] = by_first_index.try_emplace(
        grid_.FirstIndex(cells[i].line), lines.size());
    LineCells& line = is_new ? lines.emplace_back() : lines[entry->second];
    before[i] = line.last;
    line = {.last = i, .count = line.count + 1};
  }

  std::vector<Figures> figures(cells.size());
  const size_t task_count = (lines.size() + kLinesPerTask - 1) / kLinesPerTask;
  ParallelFor(static_cast<int64_t>(task_count), [&](int64_t task) {
    Cell cell = grid_.prototype;
    std::vector<FigureVector> vectors;
    for (const LineCells& members : absl::MakeConstSpan(lines).subspan(
             task * kLinesPerTask, kLinesPerTask)) {
      const GridLine& line = cells[members.last].line;
      grid_.MoveTo(line, &cell);
      if (IsWorthVectors(members.count)) {
        const Lanes& lanes = LanesFor(line.quant);
        SolveLine(line, lanes, cell, vectors);
        for (uint32_t i = members.last; i != kNoCell; i = before[i]) {
          const uint32_t lane = lanes.lane_of[cells[i].machine];
          figures[i] = vectors[lane / kSimdWidth].At(lane % kSimdWidth);
        }
        continue;
      }
      for (uint32_t i = members.last; i != kNoCell; i = before[i]) {
        cell.MoveTo(*grid_.machines[cells[i].machine],
                    grid_.device_counts[line.count]);
        figures[i] = grid_.estimator->Estimate(cell);
      }
    }
  });
  return figures;
}

bool FigureSolver::IsWorthVectors(size_t cell_count) const {
  // The stream holds the machines' vectors, at about 4 kB each, until it ends.
  constexpr size_t kMostMachines = 2048;
  // Each of a line's few groups costs as much as a cell alone, to begin with.
  constexpr size_t kFewestCells = 4;
  const size_t machine_count = grid_.machines.size();
  return !NeedsScalarSolve(grid_.prototype.options) &&
         machine_count <= kMostMachines &&
         cell_count >= kFewestCells + (machine_count / kScalarCellWeight);
}

const FigureSolver::Lanes& FigureSolver::LanesFor(uint32_t quant) {
  Lanes& lanes = lanes_[quant];
  std::call_once(lanes.built, [&] {
    lanes.groups = grid_.estimator->GroupsFor(
        grid_.machines, grid_.quants[quant], grid_.prototype.runtime_needs());
    lanes.lane_of.resize(grid_.machines.size());
    for (const SimdGroup& group : *lanes.groups) {
      auto lane = static_cast<uint32_t>(lanes.vector_count * kSimdWidth);
      for (const int32_t machine : group.positions)
        lanes.lane_of[machine] = lane++;
      lanes.vector_count += VectorsFor(group.positions.size());
    }
  });
  return lanes;
}

void FigureSolver::SolveLine(const GridLine& line, const Lanes& lanes,
                             Cell& cell,
                             std::vector<FigureVector>& vectors) const {
  FigureVector unsupported = {};
  unsupported.fit.fill(v1::FIT_UNSUPPORTED);
  vectors.resize(lanes.vector_count);
  FigureVector* next = vectors.data();
  for (const SimdGroup& group : *lanes.groups) {
    const size_t count = VectorsFor(group.positions.size());
    cell.options.set_device_count(
        group.machines.front()->DeviceCount(grid_.device_counts[line.count]));
    if (!SolveGroup(grid_.estimator->catalog(), cell, group, next))
      std::fill_n(next, count, unsupported);
    next += count;
  }
}

}  // namespace fitmatrix
