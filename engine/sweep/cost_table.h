// The costs by which a grid's buyer compares its cells, worked out before the
// sweep.

#ifndef FITMATRIX_ENGINE_SWEEP_COST_TABLE_H_
#define FITMATRIX_ENGINE_SWEEP_COST_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/machine/cost.h"
#include "engine/sweep/grid.h"

namespace fitmatrix {

// Where the host is paid for, a cost depends on the run too, but only through
// the kind of host that it needs: a size of memory, with or without offload.
class CostTable {
 public:
  // The most pairs of a machine and a device count in a table by kind of host.
  static constexpr int64_t kMaxSetupsWithHosts = 32'768;

  // For a query that looks at no cost. It has one kind of host, and nothing
  // else.
  CostTable() = default;
  // The table keeps a pointer to the grid's catalog. The error names the field.
  static absl::StatusOr<CostTable> Create(const Grid& grid);

  bool empty() const { return least_amounts_.empty(); }
  bool depends_on_run() const { return host_kind_count_ > 1; }
  int32_t host_kind_count() const { return host_kind_count_; }

  // `fit` and `host_gib` are as in Figures.
  int32_t HostKindOf(int32_t fit, float host_gib) const {
    return depends_on_run() ? (2 * prices_->MemoryStepFor(host_gib)) +
                                  (fit == v1::FIT_OFFLOAD ? 1 : 0)
                            : 0;
  }

  // These take positions on the grid's axes. An amount of 0 is not known.
  bool IsDoubted(size_t machine) const { return doubted_[machine]; }
  // REQUIRES: depends_on_run().
  double AmountOfRun(size_t machine, size_t count, int32_t host_kind) const {
    return amounts_[(((machine * count_axis_size_) + count) *
                     host_kind_count_) +
                    host_kind];
  }
  // That of a whole machine, or of one bare device. Where it depends on the
  // run, the least that is known, at any of the grid's device counts.
  double LeastAmount(size_t machine) const { return least_amounts_[machine]; }
  // That of all a machine's devices, whether or not it depends on the run.
  double AmountAt(const Grid& grid, size_t machine, size_t count,
                  int32_t host_kind) const;

  // That of the cell at `index` of `grid`, which it estimates if it must.
  ComparedCost CostAt(const Grid& grid, uint64_t index) const;

 private:
  const PriceList* prices_ = nullptr;
  size_t count_axis_size_ = 1;
  int32_t host_kind_count_ = 1;
  std::vector<double> amounts_;        // Where they depend on the run.
  std::vector<double> least_amounts_;  // By machine.
  std::vector<bool> doubted_;          // By machine.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COST_TABLE_H_
