// A condition on an entry drops whole planes of the grid, which are counted by
// multiplying. Conditions on figures take a pass over every cell.

#include "engine/sweep/census.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "engine/estimate/simd/vectorised.h"
#include "engine/sweep/line_solver.h"
#include "engine/sweep/machine_table.h"
#include "engine/sweep/parallel_for.h"
#include "engine/sweep/sweep_cost.h"

namespace fitmatrix {
namespace {

// What is counted cell by cell.
enum CellCount : uint8_t {
  kUnfit,
  kLowScore,
  kSlowDecode,
  kLateToken,
  kTooSlow,
  kUnpublished,
  kOverpriced,
  kPassing,
  kCellCountKinds
};
using CellCounts = std::array<int64_t, kCellCountKinds>;

// The field behind each but the last.
constexpr std::array<absl::string_view, kPassing> kCellFields = {
    "worst_fit",    "min_score",        "min_decode_tokens_per_second",
    "max_ttft_ms",  "exclude_too_slow", "published_only",
    "max_price_usd"};

// The counts of each lane, which are added up only at the end of a task.
using LaneCounts = std::array<Simd<int32_t>, kCellCountKinds>;

// A cell passes only where its machine may have `device_count` devices.
FITMATRIX_VECTORISED void CountVectors(const FigureFilter filter,
                                       const FigureVector* __restrict cells,
                                       const PriceVector* __restrict terms,
                                       int32_t machine_count,
                                       int32_t device_count,
                                       LaneCounts& totals) {
  LaneCounts counts = totals;
  const auto one_if = [](bool condition) { return condition ? 1 : 0; };
  for (size_t v = 0; v < VectorsFor(machine_count); ++v) {
    const int32_t lanes = machine_count - static_cast<int32_t>(v * kSimdWidth);
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < kSimdWidth; ++i) {
      const int32_t real = one_if(static_cast<int32_t>(i) < lanes);
      const int32_t fits = one_if(filter.Fits(cells[v], i));
      const int32_t scores = one_if(filter.Scores(cells[v], i));
      const int32_t decodes = one_if(filter.Decodes(cells[v], i));
      const int32_t starts = one_if(filter.Starts(cells[v], i));
      const int32_t usable = one_if(filter.IsUsable(cells[v], i));
      counts[kUnfit][i] += real & ~fits;
      counts[kLowScore][i] += real & ~scores;
      counts[kSlowDecode][i] += real & ~decodes;
      counts[kLateToken][i] += real & ~starts;
      counts[kTooSlow][i] += real & ~usable;
      counts[kPassing][i] +=
          fits & scores & decodes & starts & usable &
          one_if(device_count <= terms[v].max_device_count[i]);
    }
  }
  totals = counts;
}

// Counts lines [first, end), which are numbered by quant and then by model, so
// that one quant's devices stay in the processor's cache.
CellCounts CountLines(const Grid& grid, const Query& query,
                      const MachineTable& table, int64_t first, int64_t end,
                      absl::FunctionRef<bool()> cancelled) {
  LineSolver solver(grid, query);
  std::vector<uint32_t> vectors(VectorsFor(table.largest_block_size()));
  std::iota(vectors.begin(), vectors.end(), 0);
  Cell cell = grid.prototype;
  CellCounts counts = {};
  LaneCounts lanes = {};
  for (int64_t index = first; index < end && !cancelled(); ++index) {
    auto next = [rest = index](const auto& axis) mutable {
      const int64_t position = rest % std::ssize(axis);
      rest /= std::ssize(axis);
      return static_cast<uint32_t>(position);
    };
    GridLine line;
    line.count = next(grid.device_counts);
    line.workload = next(grid.workloads);
    line.model = next(grid.models);
    line.quant = next(grid.quants);
    if (!grid.Wants(line)) continue;
    grid.MoveTo(line, &cell);
    const Simd<int32_t> passed_before = lanes[kPassing];
    for (const MachineGroup& group :
         table.GroupsOf(table.LayoutOf(0, line.quant))) {
      const RankingTerms terms = solver.MoveTo(line, group, cell);
      solver.Solve(cell, group, {vectors.data(), group.vector_count()});
      const LineSolver::Settled settled = solver.Settle(line, cell, group);
      counts[kUnpublished] += settled.unpublished_count;
      counts[kOverpriced] += settled.overpriced_count;
      CountVectors(terms.filter, solver.figures(), settled.terms,
                   static_cast<int32_t>(group.positions.size()),
                   terms.device_count, lanes);
    }
    if (!query.kept_models[line.model] || !query.kept_quants[line.quant])
      lanes[kPassing] = passed_before;
  }
  for (size_t kind = 0; kind < counts.size(); ++kind) {
    counts[kind] += absl::c_accumulate(lanes[kind], int64_t{0});
  }
  return counts;
}

CellCounts CountCells(const Grid& grid, const Query& query,
                      absl::FunctionRef<bool()> cancelled) {
  const MachineTable table(grid, query, MachineTable::Skipping::kNone);
  const int64_t lines = grid.cell_count() / std::ssize(grid.machines);
  const int64_t per_task = LinesPerTask(grid);
  std::mutex mutex;
  CellCounts total = {};  // Guarded by `mutex`.
  ParallelFor((lines + per_task - 1) / per_task, [&](int64_t task) {
    if (cancelled()) return;
    const CellCounts counts =
        CountLines(grid, query, table, task * per_task,
                   std::min(lines, (task + 1) * per_task), cancelled);
    const std::scoped_lock lock(mutex);
    for (size_t kind = 0; kind < total.size(); ++kind)
      total[kind] += counts[kind];
  });
  return total;
}

// The cells on the entries that `filter` allows.
int64_t CellsAllowedBy(const EntryFilter& filter, const Grid& grid) {
  const std::vector<int32_t> models = filter.AllowedOn(grid, v1::AXIS_MODEL);
  const std::vector<int32_t> quants = filter.AllowedOn(grid, v1::AXIS_QUANT);
  const std::vector<int32_t> most = filter.AllowedOn(grid, v1::AXIS_HARDWARE);
  int64_t files = 0;
  for (GridLine line; line.model < models.size(); ++line.model) {
    for (line.quant = 0; line.quant < quants.size(); ++line.quant) {
      if (models[line.model] > 0 && quants[line.quant] > 0 && grid.Wants(line))
        ++files;
    }
  }
  int64_t setups = 0;
  for (size_t i = 0; i < most.size(); ++i) {
    setups += absl::c_count_if(grid.device_counts, [&](int32_t count) {
      return grid.machines[i]->DeviceCount(count) <= most[i];
    });
  }
  return files * setups * std::ssize(grid.workloads);
}

}  // namespace

bool CensusSolvesCells(const Query& query) {
  return query.filter_fields.size() > query.entries.conditions.size();
}

absl::StatusOr<Census> TakeCensus(const Grid& grid, const Query& query,
                                  absl::FunctionRef<bool()> cancelled) {
  Census census = {.passing_count = CellsAllowedBy(query.entries, grid)};
  if (CensusSolvesCells(query)) {
    const CellCounts counts = CountCells(grid, query, cancelled);
    if (cancelled()) return absl::CancelledError("cancelled");
    census.passing_count = counts[kPassing];
    for (size_t kind = 0; kind < kCellFields.size(); ++kind) {
      if (absl::c_linear_search(query.filter_fields, kCellFields[kind]))
        census.dropped_counts[kCellFields[kind]] = counts[kind];
    }
  }
  const int64_t wanted_count = CellsAllowedBy({}, grid);
  for (const EntryCondition& condition : query.entries.conditions) {
    census.dropped_counts[condition.field] =
        wanted_count - CellsAllowedBy({.conditions = {condition}}, grid);
  }
  return census;
}

}  // namespace fitmatrix
