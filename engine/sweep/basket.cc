#include "engine/sweep/basket.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "catalog/base/status.h"
#include "catalog/base/units.h"
#include "engine/sweep/pareto.h"
#include "engine/sweep/sweep.h"

namespace fitmatrix {
namespace {

// The order of the members' mean value and mean score. They share a machine,
// and so the tier of its price.
uint64_t MeanOrder(v1::RankBy rank_by, absl::Span<const Key> members) {
  const bool lowest_first =
      rank_by == v1::RANK_BY_TTFT || rank_by == v1::RANK_BY_PRICE;
  double value = 0;
  double score = 0;
  bool priced = true;
  for (const Key& member : members) {
    const uint32_t rank = member.rank() & ~kOutdatedTier;
    priced = priced && member.rank() != kUnpricedRank;
    value += lowest_first ? FromLowestFirst(rank) : FromHighestFirst(rank);
    score += FromHighestFirst(member.score_rank());
  }
  const auto count = static_cast<double>(members.size());
  const float mean = Narrow(value / count);
  const uint32_t rank =
      (lowest_first ? LowestFirst(mean) : HighestFirst(mean)) |
      (members.front().rank() & kOutdatedTier);
  return OrderOf(priced ? rank : kUnpricedRank, Narrow(score / count));
}

}  // namespace

Basket::Basket(const Grid& grid)
    : grid_(&grid),
      members_(
          grid.machines.size() * grid.device_counts.size() * grid.models.size(),
          kLastKey) {}

absl::StatusOr<Basket> Basket::Rank(const Grid& grid, const Query& query,
                                    absl::FunctionRef<bool()> cancelled) {
  Basket basket(grid);
  ASSIGN_OR_RETURN(const std::vector<Key> found,
                   SweepPage(grid, query.ForBasketMembers(grid), {},
                             basket.members_.size(), cancelled));
  for (const Key& key : found) {
    basket.members_[(basket.SetupOf(key) * grid.models.size()) +
                    grid.ModelPositionOf(key.index)] = key;
  }
  basket.KeepBestOfEachGroup(query);
  if (query.pareto_only) basket.KeepFrontier(query);
  if (query.rank_by == v1::RANK_BY_NONE) {
    for (Key& row : basket.rows_) row.order = basket.SetupOf(row);
  }
  std::ranges::sort(basket.rows_);
  return basket;
}

void Basket::KeepBestOfEachGroup(const Query& query) {
  const size_t counts = grid_->device_counts.size();
  const size_t groups_per_slot =
      query.grouped[v1::AXIS_DEVICE_COUNT] ? counts : 1;
  rows_.assign(query.machine_slot_count * groups_per_slot, kLastKey);
  for (size_t setup = 0; setup < grid_->machines.size() * counts; ++setup) {
    const size_t group =
        (query.machine_slots[setup / counts] * groups_per_slot) +
        (setup % groups_per_slot);
    Key row = std::ranges::max(MembersOn(setup));
    if (row == kLastKey ||
        static_cast<int32_t>(group % query.shard_count) != query.shard_index)
      continue;
    if (query.basket == v1::COMBINE_MEAN)
      row.order = MeanOrder(query.rank_by, MembersOn(setup));
    rows_[group] = std::min(rows_[group], row);
  }
  std::erase(rows_, kLastKey);
}

// A machine must have the host that its most demanding member needs.
void Basket::KeepFrontier(const Query& query) {
  PriceFrontier frontier(query.rank_by);
  for (const Key& row : rows_) {
    ComparedCost dearest;
    for (const Key& member : MembersOf(row)) {
      const ComparedCost cost = query.costs.CostAt(*grid_, member.index);
      if (cost.amount == 0 || cost.amount > dearest.amount) dearest = cost;
      if (cost.amount == 0) break;
    }
    frontier.Add(row, dearest);
  }
  rows_ = frontier.Keys();
}

std::vector<size_t> Basket::AbsentModels() const {
  std::vector<bool> present(grid_->models.size());
  for (size_t i = 0; i < members_.size(); ++i) {
    if (members_[i] != kLastKey) present[i % present.size()] = true;
  }
  std::vector<size_t> absent;
  for (size_t model = 0; model < present.size(); ++model) {
    if (!present[model]) absent.push_back(model);
  }
  return absent;
}

}  // namespace fitmatrix
