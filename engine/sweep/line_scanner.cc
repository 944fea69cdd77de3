#include "engine/sweep/line_scanner.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "engine/estimate/simd/vectorised.h"
#include "engine/sweep/cell_rank.h"

namespace fitmatrix {
namespace {

// Writes the rank of each cell of the picked vectors, and returns the best.
FITMATRIX_VECTORISED uint32_t RankVectors(const RankingTerms terms,
                                          const FigureVector* __restrict cells,
                                          const PriceVector* __restrict devices,
                                          absl::Span<const uint32_t> picked,
                                          Simd<uint32_t>* __restrict ranks) {
  return UnderRanking(terms.rank_by, [&](auto rank_by) {
    Simd<uint32_t> best;
    best.fill(kFilteredRank);
    for (const size_t v : picked) {
      Simd<uint32_t> own;
      FITMATRIX_KEEP_LOOP
      for (size_t i = 0; i < kSimdWidth; ++i) {
        own[i] = RankOf<rank_by>(terms, cells[v], devices[v], i);
        best[i] = own[i] < best[i] ? own[i] : best[i];
      }
      ranks[v] = own;
    }
    return std::ranges::min(best);
  });
}

}  // namespace

LineScanner::LineScanner(const Grid& grid, const Query& query,
                         const MachineTable& table, const Bars& bars)
    : grid_(grid),
      query_(query),
      table_(table),
      bars_(bars),
      cell_(grid.prototype),
      screen_(grid, query, table),
      solver_(grid, query),
      ranks_(VectorsFor(table.largest_block_size())) {}

bool LineScanner::Rank(const GridLine& line, const MachineGroup& group,
                       const RankingTerms& terms,
                       absl::Span<const uint32_t> picked) {
  if (solver_.DropsAllAsUnpublished(cell_, group)) return false;
  if (!solver_.Solve(cell_, group, picked) && worst_rank() < kUnsupportedRank)
    return false;
  return RankVectors(terms, solver_.figures(),
                     solver_.Settle(line, cell_, group).terms, picked,
                     ranks_.data()) <= worst_rank();
}

}  // namespace fitmatrix
