#include "engine/sweep/cost_table.h"

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "absl/strings/str_format.h"
#include "catalog/base/status.h"

namespace fitmatrix {

absl::StatusOr<CostTable> CostTable::Create(const Grid& grid) {
  CostTable table;
  const PriceList& prices =
      *(table.prices_ = &grid.estimator->catalog().prices());
  const v1::Buyer& buyer = grid.prototype.buyer->terms;
  for (const PreparedMachine* machine : grid.machines) {
    const ComparedCost cost =
        prices.CostOf(*machine, machine->DeviceCount(1), buyer, {}).For(buyer);
    table.doubted_.push_back(cost.doubted);
    table.least_amounts_.push_back(cost.amount);
  }
  if (!buyer.whole_machine() && !buyer.hourly()) return table;

  const int64_t setups =
      std::ssize(grid.machines) * std::ssize(grid.device_counts);
  if (setups > kMaxSetupsWithHosts) {
    return BadField("device_counts",
                    absl::StrFormat("%d pairs of hardware and a count are past "
                                    "the limit of %d for whole-machine "
                                    "or hourly costs; split the request",
                                    setups, kMaxSetupsWithHosts));
  }
  table.count_axis_size_ = grid.device_counts.size();
  table.host_kind_count_ = 2 * prices.memory_step_count();
  table.least_amounts_.clear();
  const double offload_rate = grid.prototype.assumed_host_gb_per_second();
  for (const PreparedMachine* machine : grid.machines) {
    double& least = table.least_amounts_.emplace_back();
    for (const int32_t count : grid.device_counts) {
      for (int32_t kind = 0; kind < table.host_kind_count_; ++kind) {
        const HostDemand demand = {
            .memory_step = kind / 2,
            .gb_per_second = kind % 2 == 1 ? offload_rate : 0};
        const double amount = table.amounts_.emplace_back(
            prices.CostOf(*machine, machine->DeviceCount(count), buyer, demand)
                .For(buyer)
                .amount);
        if (amount > 0 && (least == 0 || amount < least)) least = amount;
      }
    }
  }
  return table;
}

double CostTable::AmountAt(const Grid& grid, size_t machine, size_t count,
                           int32_t host_kind) const {
  if (depends_on_run()) return AmountOfRun(machine, count, host_kind);
  return LeastAmount(machine) *
         (grid.machines[machine]->is_bare() ? grid.device_counts[count] : 1);
}

ComparedCost CostTable::CostAt(const Grid& grid, uint64_t index) const {
  int32_t host_kind = 0;
  if (depends_on_run()) {
    Cell cell = grid.prototype;
    grid.MoveTo(index, &cell);
    const Figures figures = grid.estimator->Estimate(cell);
    host_kind = HostKindOf(figures.fit, figures.host_gib);
  }
  const size_t machine = grid.MachinePositionOf(index);
  return {
      .amount = AmountAt(grid, machine, grid.CountPositionOf(index), host_kind),
      .doubted = IsDoubted(machine)};
}

}  // namespace fitmatrix
