#include "engine/sweep/bars.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/sweep/pareto.h"

namespace fitmatrix {

BarSetter::BarSetter(const Grid& grid, const Query& query, size_t row_limit)
    : query_(query), row_limit_(row_limit) {
  if (!query.IsPlainFrontier()) return;
  for (size_t count = 0; count < grid.device_counts.size(); ++count) {
    ladders_.push_back(RungsAt(grid, query, count));
  }
}

// An outdated price beats no other, and is on the frontier only if it beats
// every current one.
std::vector<BarSetter::Rung> BarSetter::RungsAt(const Grid& grid,
                                                const Query& query,
                                                size_t count) {
  constexpr double kDearest = std::numeric_limits<double>::infinity();
  const CostTable& costs = query.costs;
  std::vector<Rung> rungs;
  for (int32_t machine = 0; machine < std::ssize(grid.machines); ++machine) {
    double least = kDearest;
    for (int32_t kind = 0; kind < query.slots_per_machine; ++kind) {
      const double price = costs.AmountAt(grid, machine, count, kind);
      if (price == 0) continue;
      least = std::min(least, price);
      if (costs.IsDoubted(machine)) continue;
      rungs.push_back(
          {.price = price,
           .is_machine = false,
           .index = (query.machine_slots[machine] * query.slots_per_machine) +
                    kind});
    }
    if (least == kDearest) continue;
    rungs.push_back({.price = costs.IsDoubted(machine) ? kDearest : least,
                     .is_machine = true,
                     .index = machine});
  }
  std::ranges::sort(rungs);
  return rungs;
}

void BarSetter::Set(const std::vector<Key>& best, size_t count,
                    Bars& bars) const {
  // Nothing matters on a machine that is left at 0.
  bars.by_machine.assign(query_.machine_slots.size(), 0);
  if (query_.IsPlainFrontier()) {
    SetForFrontier(best, count, bars);
  } else {
    for (size_t i = 0; i < bars.by_machine.size(); ++i)
      bars.by_machine[i] = best[query_.machine_slots[i]].order;
  }
  bars.loosest = 0;
  for (size_t i = 0; i < bars.by_machine.size(); ++i) {
    if (query_.max_device_counts[i] > 0)
      bars.loosest = std::max(bars.loosest, bars.by_machine[i]);
  }
  ++bars.version;

  // These slots alone give enough rows, and each can only improve.
  if (row_limit_ < best.size()) {
    std::vector<Key> keys = best;
    const auto first_dropped =
        keys.begin() + static_cast<ptrdiff_t>(row_limit_);
    std::ranges::nth_element(keys, first_dropped);
    bars.cutoff = std::min(bars.cutoff, *first_dropped);
  }
}

// A cell is off the frontier if one that costs no more is worth more.
void BarSetter::SetForFrontier(const std::vector<Key>& best, size_t count,
                               Bars& bars) const {
  uint32_t worth = kFilteredRank;
  for (const Rung& rung : ladders_[count]) {
    if (rung.is_machine) {
      bars.by_machine[rung.index] = LastOrderOf(worth);
    } else if (const Key& key = best[rung.index]; key.rank() < kUnpricedRank) {
      worth = std::min(worth, PriceFrontier::Worth(query_.rank_by, key));
    }
  }
}

}  // namespace fitmatrix
