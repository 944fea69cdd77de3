// Finds the cells of one line that might change the answer: it screens them,
// solves those that are left, and ranks them.

#ifndef FITMATRIX_ENGINE_SWEEP_LINE_SCANNER_H_
#define FITMATRIX_ENGINE_SWEEP_LINE_SCANNER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/sweep/bars.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/line_screen.h"
#include "engine/sweep/line_solver.h"
#include "engine/sweep/machine_table.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// One thread's scratch space.
class LineScanner {
 public:
  // All must outlive it. `bars` may change between lines, and tighten at any
  // time, on the same thread.
  LineScanner(const Grid& grid, const Query& query, const MachineTable& table,
              const Bars& bars);

  // Calls `found(slot, key)` for each cell on the first `block_count` blocks
  // that passes the filter and clears the bars, and perhaps for others that
  // pass it. Under RANK_BY_NONE the keys rank by score. Returns how many
  // vectors it solved.
  template <typename Found>
  size_t Scan(const GridLine& line, size_t block_count, const Found& found) {
    grid_.MoveTo(line, &cell_);
    if (!screen_.Start(line, cell_, bars_)) return 0;
    size_t solved_count = 0;
    for (size_t block = 0; block < block_count; ++block) {
      if (!screen_.Wants(block)) continue;
      const size_t layout = table_.LayoutOf(block, line.quant);
      const std::vector<MachineGroup>& groups = table_.GroupsOf(layout);
      for (size_t g = 0; g < groups.size(); ++g) {
        const RankingTerms terms = solver_.MoveTo(line, groups[g], cell_);
        const absl::Span<const uint32_t> picked =
            screen_.Pick(layout, g, groups[g], terms, bars_);
        solved_count += picked.size();
        if (!picked.empty() && Rank(line, groups[g], terms, picked))
          Report(line, groups[g], picked, found);
      }
    }
    if (solved_count == 0) screen_.NoteNothingPicked();
    return solved_count;
  }

 private:
  uint32_t worst_rank() const {
    return std::min(bars_.cutoff.rank(), kUnsupportedRank);
  }

  // Solves the picked vectors and fills ranks_. Returns whether any rank is at
  // most worst_rank().
  bool Rank(const GridLine& line, const MachineGroup& group,
            const RankingTerms& terms, absl::Span<const uint32_t> picked);

  template <typename Found>
  void Report(const GridLine& line, const MachineGroup& group,
              absl::Span<const uint32_t> picked, const Found& found) const {
    const uint64_t first_index = grid_.FirstIndex(line);
    const uint64_t stride = grid_.hardware_stride();
    const int32_t slots_per_machine = query_.slots_per_machine;
    const uint32_t worst = worst_rank();
    for (const uint32_t v : picked) {
      const FigureVector& cells = solver_.figures()[v];
      for (size_t lane = 0; lane < kSimdWidth; ++lane) {
        const uint32_t rank = ranks_[v][lane];
        if (rank > worst) continue;
        const size_t i = (v * kSimdWidth) + lane;
        const int32_t position = group.positions[i];
        const int32_t slot = query_.machine_slots[position];
        found(slots_per_machine == 1
                  ? slot
                  : (slot * slots_per_machine) + solver_.HostKindAt(i),
              Key{.order = OrderOf(rank, cells.score[lane]),
                  .index = first_index + (position * stride)});
      }
    }
  }

  const Grid& grid_;
  const Query& query_;
  const MachineTable& table_;
  const Bars& bars_;
  Cell cell_;
  LineScreen screen_;
  LineSolver solver_;
  std::vector<Simd<uint32_t>> ranks_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_LINE_SCANNER_H_
