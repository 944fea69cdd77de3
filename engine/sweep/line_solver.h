// Solves one line of a grid on a group of its machines, and settles the prices
// and conditions that depend on how each cell is run.

#ifndef FITMATRIX_ENGINE_SWEEP_LINE_SOLVER_H_
#define FITMATRIX_ENGINE_SWEEP_LINE_SOLVER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/estimate/simd/device_groups.h"
#include "engine/sweep/cell_rank.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/machine_table.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// One thread's scratch space. In each method `cell` is `line`'s.
class LineSolver {
 public:
  struct Settled {
    // The group's, at the cost of each run, and allowing no device where the
    // filter drops the cell for what follows. They last until the next call.
    const PriceVector* terms = nullptr;
    int32_t unpublished_count = 0;
    int32_t overpriced_count = 0;  // 0 unless the cost depends on the run.
  };

  // Both must outlive it.
  LineSolver(const Grid& grid, const Query& query);

  // Gives `cell` the group's device count, and returns how it is ranked there.
  RankingTerms MoveTo(const GridLine& line, const MachineGroup& group,
                      Cell& cell) const;

  // Whether published_only is quickly seen to drop the whole group.
  bool DropsAllAsUnpublished(const Cell& cell, const MachineGroup& group) const;

  // Fills the `picked` vectors of figures(). Returns false if all are plainly
  // FIT_UNSUPPORTED.
  bool Solve(const Cell& cell, const MachineGroup& group,
             absl::Span<const uint32_t> picked);

  // These three are about the vectors of the last call to Solve(), whose list
  // must still be there.
  const FigureVector* figures() const {
    return (supported_ ? figures_ : unsupported_).data();
  }
  Settled Settle(const GridLine& line, const Cell& cell,
                 const MachineGroup& group);
  // That of the group's `i`th machine.
  int32_t HostKindAt(size_t i) const {
    const FigureVector& vector = figures()[i / kSimdWidth];
    return query_.costs.HostKindOf(vector.fit[i % kSimdWidth],
                                   vector.host_gib[i % kSimdWidth]);
  }

 private:
  // Calls `drops(i)` for each machine that was solved, and allows those for
  // which it is true no device in run_terms_. Returns how many they are.
  template <typename Drops>
  int32_t DropIf(const MachineGroup& group, const Drops& drops);

  // Each changes run_terms_, and returns how many cells it dropped.
  int32_t DropUnpublished(const Cell& cell, const MachineGroup& group);
  int32_t PriceRuns(const GridLine& line, const MachineGroup& group);

  const Grid& grid_;
  const Query& query_;
  std::vector<FigureVector> figures_;
  std::vector<FigureVector> unsupported_;
  bool supported_ = false;  // Which of those two are the last call's.
  absl::Span<const uint32_t> picked_;
  std::vector<PriceVector> run_terms_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_LINE_SOLVER_H_
