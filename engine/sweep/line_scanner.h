// Solves one line of a grid on all its machines, and ranks the cells.

#ifndef FITMATRIX_ENGINE_SWEEP_LINE_SCANNER_H_
#define FITMATRIX_ENGINE_SWEEP_LINE_SCANNER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/estimate/simd/device_groups.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/line_solver.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// One thread's scratch space.
class LineScanner {
 public:
  // Both must outlive it.
  LineScanner(const Grid& grid, const Query& query);

  // Calls `found(slot, key)` for each machine whose cell passes the filter with
  // a rank of at most `worst_rank`. `cell` is `line`'s, and is left with any
  // device count. Under RANK_BY_NONE the keys rank by score.
  template <typename Found>
  void Scan(const GridLine& line, Cell& cell, const QuantDevices& devices,
            uint32_t worst_rank, const Found& found) {
    const uint64_t first_index = grid_.FirstIndex(line);
    const uint64_t stride = grid_.hardware_stride();
    const int32_t slots_per_machine = query_.slots_per_machine;
    worst_rank = std::min(worst_rank, kUnsupportedRank);
    for (size_t g = 0; g < devices.terms.size(); ++g) {
      const SimdGroup& group = (*devices.groups)[g];
      if (!Rank(line, cell, group, devices.terms[g], worst_rank)) continue;
      for (size_t i = 0; i < group.positions.size(); ++i) {
        const uint32_t rank = ranks_[i / kSimdWidth][i % kSimdWidth];
        if (rank > worst_rank) continue;
        const float score =
            solver_.figures()[i / kSimdWidth].score[i % kSimdWidth];
        const int32_t position = group.positions[i];
        const int32_t slot = query_.machine_slots[position];
        found(slots_per_machine == 1
                  ? slot
                  : (slot * slots_per_machine) + solver_.HostKindAt(i),
              Key{.order = OrderOf(rank, score),
                  .index = first_index + (position * stride)});
      }
    }
  }

 private:
  // Solves the group and fills ranks_. Returns whether any rank is at most
  // `worst_rank`.
  bool Rank(const GridLine& line, Cell& cell, const SimdGroup& group,
            const std::vector<PriceVector>& terms, uint32_t worst_rank);

  const Grid& grid_;
  const Query& query_;
  LineSolver solver_;
  std::vector<Simd<uint32_t>> ranks_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_LINE_SCANNER_H_
