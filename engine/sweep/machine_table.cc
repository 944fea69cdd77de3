#include "engine/sweep/machine_table.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "catalog/base/units.h"
#include "engine/sweep/key.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

// Machines of like bandwidth are then divided by memory, into this many blocks.
constexpr size_t kBlocksPerSlab = 4;

// What bounds one machine, or several.
struct Bound {
  // Makes it bound `other` too.
  void Widen(const Bound& other) {
    costs = LesserCosts(costs, other.costs);
    max_device_count = std::max(max_device_count, other.max_device_count);
    if (other.price == 0) return;
    tier = price == 0 ? other.tier : std::min(tier, other.tier);
    price = price == 0 ? other.price : std::min(price, other.price);
  }

  void AppendTo(size_t i, BoundVectors& vectors) const {
    const size_t lane = i % kSimdWidth;
    if (lane == 0) {
      vectors.prices.emplace_back();
      vectors.least_costs.emplace_back();
    }
    vectors.prices.back().price[lane] = price;
    vectors.prices.back().tier[lane] = tier;
    vectors.prices.back().max_device_count[lane] = max_device_count;
    vectors.least_costs.back().Set(lane, costs);
  }

  LeastCosts costs = {};
  double price = 0;
  uint32_t tier = 0;
  int32_t max_device_count = 0;
};

Bound BoundOf(const Query& query, int32_t position, const LeastCosts& costs) {
  Bound bound = {.costs = costs,
                 .max_device_count = query.max_device_counts[position]};
  if (query.costs.empty()) return bound;
  bound.price = query.costs.LeastAmount(position);
  bound.tier = query.costs.IsDoubted(position) ? kOutdatedTier : 0;
  return bound;
}

}  // namespace

MachineTable::MachineTable(const Grid& grid, const Query& query,
                           Skipping skipping)
    : grid_(grid), query_(query), skipping_(skipping) {
  // The catalog's own layouts are kept from one request to the next.
  if (skipping != Skipping::kMost ||
      grid.machines.size() <= kBlocksPerSlab * query.block_machine_count ||
      grid.estimator->IsEveryDevice(grid.machines)) {
    Block& all = blocks_.emplace_back(Block{.machines = grid.machines});
    all.positions.resize(all.machines.size());
    std::iota(all.positions.begin(), all.positions.end(), 0);
  } else {
    CutIntoBlocks();
  }
  for (int32_t i = 0; i < std::ssize(grid.machines); ++i) {
    const Bound bound = BoundOf(query, i, {});
    if (bound.price == 0 || bound.max_device_count == 0) continue;
    lowest_price_rank_ = std::min(
        lowest_price_rank_, LowestFirst(Narrow(bound.price)) + bound.tier);
  }
  for (const int quant : grid.quants) {
    first_alike_.push_back(
        std::ranges::find(
            grid.quants, grid.estimator->FirstAlikeQuant(quant),
            [&](int each) { return grid.estimator->FirstAlikeQuant(each); }) -
        grid.quants.begin());
  }
  layouts_ = std::vector<Layout>(grid.quants.size() * blocks_.size());
}

void MachineTable::CutIntoBlocks() {
  const size_t block_size = query_.block_machine_count;
  const size_t slab_size = kBlocksPerSlab * block_size;
  std::vector<Bound> bounds(grid_.machines.size());
  ParallelFor(
      static_cast<int64_t>((bounds.size() + block_size - 1) / block_size),
      [&](int64_t task) {
        const size_t end = std::min(bounds.size(), (task + 1) * block_size);
        for (size_t i = task * block_size; i < end; ++i) {
          bounds[i] =
              BoundOf(query_, static_cast<int32_t>(i),
                      DescribeLeastCosts(grid_.prototype, *grid_.machines[i],
                                         base_count()));
        }
      });
  std::vector<int32_t> order(bounds.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int32_t i) {
    return bounds[i].costs.seconds_per_weight_byte;
  });
  for (size_t first = 0; first < order.size(); first += slab_size) {
    std::ranges::sort(absl::MakeSpan(order).subspan(first, slab_size), {},
                      [&](int32_t i) { return -bounds[i].costs.device_gib; });
  }
  for (size_t first = 0; first < order.size(); first += block_size) {
    Block& block = blocks_.emplace_back();
    Bound envelope = bounds[order[first]];
    for (const int32_t position :
         absl::MakeSpan(order).subspan(first, block_size)) {
      block.machines.push_back(grid_.machines[position]);
      block.positions.push_back(position);
      envelope.Widen(bounds[position]);
    }
    envelope.AppendTo(blocks_.size() - 1, block_envelopes_);
  }
}

const std::vector<MachineGroup>& MachineTable::GroupsOf(size_t layout) const {
  Layout& lazy = layouts_[layout];
  std::call_once(lazy.built, [&] {
    const Block& block = blocks_[layout % blocks_.size()];
    lazy.shared = grid_.estimator->GroupsFor(
        block.machines, grid_.quants[layout / blocks_.size()],
        grid_.prototype.runtime_needs());
    for (const SimdGroup& machines : *lazy.shared) {
      lazy.groups.push_back(Describe(block, machines));
    }
  });
  return lazy.groups;
}

MachineGroup MachineTable::Describe(const Block& block,
                                    const SimdGroup& machines) const {
  const size_t count = machines.positions.size();
  MachineGroup group;
  group.machines = &machines;
  group.positions.reserve(count);
  group.prices.reserve(VectorsFor(count));
  group.least_costs.reserve(VectorsFor(count));
  Bound envelope;
  for (size_t i = 0; i < count; ++i) {
    const size_t v = i / kSimdWidth;
    const size_t lane = i % kSimdWidth;
    std::optional<LeastCosts> least;
    for (const SimdMachines* under : {&machines.usual, &machines.preferred}) {
      if (!under->stack.has_value() || skipping_ == Skipping::kNone) continue;
      const LeastCosts own =
          DescribeLeastCosts(grid_.prototype, *machines.machines[i],
                             base_count(), under->vectors[v].Whole(lane));
      least = least.has_value() ? LesserCosts(*least, own) : own;
    }
    const Bound bound = BoundOf(
        query_,
        group.positions.emplace_back(block.positions[machines.positions[i]]),
        least.value_or(LeastCosts()));
    bound.AppendTo(i, group);
    if (lane == 0) envelope = bound;
    envelope.Widen(bound);
    if (lane + 1 == kSimdWidth || i + 1 == count)
      envelope.AppendTo(v, group.envelopes);
  }
  return group;
}

}  // namespace fitmatrix
