#include "engine/sweep/columns/quick_columns.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "catalog/base/units.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/run_cost.h"
#include "engine/sweep/columns/column_values.h"

namespace fitmatrix {
namespace {

const v1::CatalogFile& EntriesOf(const Grid& grid) {
  return grid.estimator->catalog().contents();
}

// Each takes a function of one cell that returns a float or a 32-bit integer.

template <auto kOfPosition>
void FillFromPosition(const SolvedCells& cells, char* values) {
  for (size_t i = 0; i < cells.positions.size(); ++i)
    SetValueAt(i, kOfPosition(cells.positions[i]), values);
}

template <auto kOfFigures>
void FillFromFigures(const SolvedCells& cells, char* values) {
  for (size_t i = 0; i < cells.figures.size(); ++i)
    SetValueAt(i, kOfFigures(cells.figures[i]), values);
}

template <auto kOfCell>
void FillFromCell(const SolvedCells& cells, char* values) {
  const Grid& grid = cells.grid;
  Cell cell = grid.prototype;
  for (size_t i = 0; i < cells.positions.size(); ++i) {
    const GridPosition& at = cells.positions[i];
    grid.MoveTo(at.line, &cell);
    cell.MoveTo(*grid.machines[at.machine], grid.device_counts[at.line.count]);
    SetValueAt(i, kOfCell(grid.estimator->catalog(), cell, cells.figures[i]),
               values);
  }
}

uint32_t ModelAt(const GridPosition& at) { return at.line.model; }
uint32_t MachineAt(const GridPosition& at) { return at.machine; }
uint32_t QuantAt(const GridPosition& at) { return at.line.quant; }
uint32_t WorkloadAt(const GridPosition& at) { return at.line.workload; }

int32_t FitValue(const Figures& figures) { return figures.fit; }
float ScoreValue(const Figures& figures) { return figures.score; }
float TtftValue(const Figures& figures) { return figures.ttft_ms; }
float DecodeValue(const Figures& figures) {
  return figures.decode_tokens_per_second;
}
float TotalDecodeValue(const Figures& figures) {
  return Narrow(double{figures.decode_tokens_per_second} * figures.user_count);
}
float RequiredValue(const Figures& figures) {
  return figures.fit == v1::FIT_UNSUPPORTED ? 0 : figures.required_gib;
}

int32_t DeviceCountValue(const PreparedCatalog& /*catalog*/, const Cell& cell,
                         const Figures& /*figures*/) {
  return cell.options.device_count();
}
int32_t TooSlowValue(const PreparedCatalog& catalog, const Cell& cell,
                     const Figures& figures) {
  return IsTooSlow(catalog.contents().workloads(cell.workload), figures) ? 1
                                                                         : 0;
}
int32_t VerdictValue(const PreparedCatalog& catalog, const Cell& cell,
                     const Figures& figures) {
  return VerdictOf(catalog.contents(), cell, figures);
}
float DollarsValue(const PreparedCatalog& catalog, const Cell& cell,
                   const Figures& figures) {
  return PaysDollars(cell.buyer->terms)
             ? Narrow(CostOfRun(catalog, cell, figures).devices.amount)
             : 0;
}

constexpr QuickColumn kQuickColumns[] = {
    {"model_id", FillFromPosition<ModelAt>,
     [](const Grid& grid, uint32_t model) -> absl::string_view {
       return grid.models[model]->entry->id();
     }},
    {"hardware_id", FillFromPosition<MachineAt>,
     [](const Grid& grid, uint32_t machine) -> absl::string_view {
       return grid.machines[machine]->largest->entry->id();
     }},
    {"machine_id", FillFromPosition<MachineAt>,
     [](const Grid& grid, uint32_t machine) -> absl::string_view {
       return grid.machines[machine]->entry->id();
     }},
    {"machine_name", FillFromPosition<MachineAt>,
     [](const Grid& grid, uint32_t machine) -> absl::string_view {
       return grid.machines[machine]->entry->name();
     }},
    {"quant", FillFromPosition<QuantAt>,
     [](const Grid& grid, uint32_t quant) -> absl::string_view {
       return EntriesOf(grid).quants(grid.quants[quant]).id();
     }},
    {"workload", FillFromPosition<WorkloadAt>,
     [](const Grid& grid, uint32_t workload) -> absl::string_view {
       return EntriesOf(grid).workloads(grid.workloads[workload]).id();
     }},
    {"options.device_count", FillFromCell<DeviceCountValue>},
    {"fit", FillFromFigures<FitValue>},
    {"too_slow", FillFromCell<TooSlowValue>},
    {.path = "verdict",
     .fill = FillFromCell<VerdictValue>,
     .serves_traffic = false},
    {"score", FillFromFigures<ScoreValue>},
    {"price_usd", FillFromCell<DollarsValue>},
    {"memory.required_gib", FillFromFigures<RequiredValue>},
    {"speed.decode_tokens_per_second", FillFromFigures<DecodeValue>},
    {"speed.total_tokens_per_second", FillFromFigures<TotalDecodeValue>},
    {"speed.ttft_ms", FillFromFigures<TtftValue>},
};

}  // namespace

const QuickColumn* FindQuickColumn(absl::string_view path,
                                   const v1::Options& options) {
  const auto* found =
      std::ranges::find(kQuickColumns, path, &QuickColumn::path);
  if (found == std::end(kQuickColumns)) return nullptr;
  return found->serves_traffic || !options.has_traffic() ? found : nullptr;
}

}  // namespace fitmatrix
