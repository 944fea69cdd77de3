// A grid's machines, laid out for vector code under each of its quants.
//
// Laying a machine out for one quant takes as long as solving a hundred cells.
// So a long axis is cut into blocks by bandwidth and memory, and a block is
// laid out only for the quants of models that a sweep wants to try on it.

#ifndef FITMATRIX_ENGINE_SWEEP_MACHINE_TABLE_H_
#define FITMATRIX_ENGINE_SWEEP_MACHINE_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "engine/answer/estimator.h"
#include "engine/estimate/best_case.h"
#include "engine/estimate/simd/device_groups.h"
#include "engine/sweep/cell_rank.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// What bounds the cells of some machines, kSimdWidth to a vector.
struct BoundVectors {
  // Where the cost depends on the run, a price is the least that any run has.
  std::vector<PriceVector> prices;
  // For the grid's device count, or for one device if it has several.
  std::vector<VectorOf<LeastCosts>> least_costs;
};

// The machines of a block that have the same choice of runtimes for a quant.
struct MachineGroup : BoundVectors {
  size_t vector_count() const { return prices.size(); }
  // Without one, the costs mean nothing.
  bool has_runtime() const {
    return machines->usual.stack.has_value() ||
           machines->preferred.stack.has_value();
  }

  const SimdGroup* machines = nullptr;
  std::vector<int32_t> positions;  // Of each, in the grid.
  // Lane v is a machine with the best of everything in vector v.
  BoundVectors envelopes;
};

// Thread-safe.
class MachineTable {
 public:
  // How many of the cells a sweep may skip. Small blocks are skipped more
  // often, but slow those that are not. With kNone the costs are left at 0.
  enum class Skipping : uint8_t { kNone, kFew, kMost };

  // The first two must outlive it.
  MachineTable(const Grid& grid, const Query& query, Skipping skipping);

  // The fastest and largest machines come first.
  size_t block_count() const { return blocks_.size(); }
  size_t largest_block_size() const { return blocks_.front().machines.size(); }

  // Lane b has the best of everything in block b, under any quant, and at the
  // price of one bare device. It is empty if there is only one block.
  const BoundVectors& block_envelopes() const { return block_envelopes_; }

  // The best rank that any cell can have under RANK_BY_PRICE.
  uint32_t lowest_price_rank() const { return lowest_price_rank_; }

  // What BestCaseOf() takes with `least_costs` at such a position.
  float MultipleAt(size_t count) const {
    return static_cast<float>(
        grid_.device_counts.size() > 1 ? grid_.device_counts[count] : 1);
  }

  // A layout is a block under a position on the axis of quants. Quants that ask
  // the same of every device share theirs.
  size_t layout_count() const { return layouts_.size(); }
  size_t LayoutOf(size_t block, size_t quant) const {
    return (first_alike_[quant] * blocks_.size()) + block;
  }
  const std::vector<MachineGroup>& GroupsOf(size_t layout) const;

 private:
  struct Block {
    std::vector<const PreparedMachine*> machines;
    std::vector<int32_t> positions;
  };
  struct Layout {
    std::once_flag built;
    Estimator::SharedGroups shared;
    std::vector<MachineGroup> groups;
  };

  // Each machine's own is the grid's only one, unless all are bare.
  int32_t base_count() const {
    return grid_.device_counts.size() > 1 ? 1 : grid_.device_counts.front();
  }
  void CutIntoBlocks();
  MachineGroup Describe(const Block& block, const SimdGroup& machines) const;

  const Grid& grid_;
  const Query& query_;
  const Skipping skipping_;
  std::vector<Block> blocks_;
  BoundVectors block_envelopes_;
  uint32_t lowest_price_rank_ = kUnpricedRank;
  std::vector<size_t> first_alike_;  // By position of the quant.
  mutable std::vector<Layout> layouts_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_MACHINE_TABLE_H_
