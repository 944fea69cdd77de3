#include "engine/sweep/line_scanner.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "catalog/base/units.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/estimate/simd/vectorised.h"

namespace fitmatrix {
namespace {

struct RankingTerms {
  v1::RankBy rank_by;
  FigureFilter filter;
  int32_t device_count;
  double priced_count;  // What a PriceVector's price is multiplied by.
};

template <v1::RankBy kRankBy>
uint32_t RankOfRunning(const RankingTerms& terms, const FigureVector& cells,
                       const PriceVector& devices, size_t i) {
  const float decode = cells.decode_tokens_per_second[i];
  if constexpr (kRankBy == v1::RANK_BY_SCORE)
    return HighestFirst(cells.score[i]);
  if constexpr (kRankBy == v1::RANK_BY_DECODE) return HighestFirst(decode);
  if constexpr (kRankBy == v1::RANK_BY_TTFT)
    return LowestFirst(cells.ttft_ms[i]);
  // In double and then rounded, so the order is that of the figures reported.
  const double price = devices.price[i] * terms.priced_count;
  const uint32_t rank =
      kRankBy == v1::RANK_BY_PRICE
          ? LowestFirst(Narrow(price))
          : HighestFirst(Narrow(double{decode} * cells.user_count[i] / price));
  return Narrow(price) > 0 ? rank + devices.tier[i] : kUnpricedRank;
}

template <v1::RankBy kRankBy>
uint32_t RankVectorsBy(const RankingTerms& terms,
                       const FigureVector* __restrict cells,
                       const PriceVector* __restrict devices,
                       size_t vector_count, Simd<uint32_t>* __restrict ranks) {
  const FigureFilter& filter = terms.filter;
  Simd<uint32_t> best;
  best.fill(kFilteredRank);
  for (size_t v = 0; v < vector_count; ++v) {
    FITMATRIX_KEEP_LOOP
    for (size_t i = 0; i < kSimdWidth; ++i) {
      const int32_t fit = cells[v].fit[i];
      const bool kept =
          And(filter.Keeps(cells[v], i),
              terms.device_count <= devices[v].max_device_count[i]);
      const uint32_t running =
          RankOfRunning<kRankBy>(terms, cells[v], devices[v], i);
      const uint32_t failed =
          fit == v1::FIT_TOO_LARGE ? kTooLargeRank : kUnsupportedRank;
      const uint32_t rank = fit <= v1::FIT_OFFLOAD ? running : failed;
      const uint32_t result = kept ? rank : kFilteredRank;
      ranks[v][i] = result;
      best[i] = result < best[i] ? result : best[i];
    }
  }
  return std::ranges::min(best);
}

// Writes each cell's rank, and returns the best.
FITMATRIX_VECTORISED uint32_t RankVectors(const RankingTerms terms,
                                          const FigureVector* __restrict cells,
                                          const PriceVector* __restrict devices,
                                          size_t count,
                                          Simd<uint32_t>* __restrict ranks) {
  switch (terms.rank_by) {
    case v1::RANK_BY_DECODE:
      return RankVectorsBy<v1::RANK_BY_DECODE>(terms, cells, devices, count,
                                               ranks);
    case v1::RANK_BY_TTFT:
      return RankVectorsBy<v1::RANK_BY_TTFT>(terms, cells, devices, count,
                                             ranks);
    case v1::RANK_BY_PRICE:
      return RankVectorsBy<v1::RANK_BY_PRICE>(terms, cells, devices, count,
                                              ranks);
    case v1::RANK_BY_VALUE:
      return RankVectorsBy<v1::RANK_BY_VALUE>(terms, cells, devices, count,
                                              ranks);
    default:
      return RankVectorsBy<v1::RANK_BY_SCORE>(terms, cells, devices, count,
                                              ranks);
  }
}

}  // namespace

LineScanner::LineScanner(const Grid& grid, const Query& query)
    : grid_(grid),
      query_(query),
      solver_(grid, query),
      ranks_(VectorsFor(grid.machines.size())) {}

bool LineScanner::Rank(const GridLine& line, Cell& cell, const SimdGroup& group,
                       const std::vector<PriceVector>& terms,
                       uint32_t worst_rank) {
  if (solver_.DropsAllAsUnpublished(cell, group)) return false;
  if (!solver_.Solve(line, cell, group) && worst_rank < kUnsupportedRank)
    return false;
  const bool each =
      group.own_device_count == 0 && !query_.costs.depends_on_run();
  const RankingTerms ranking = {
      .rank_by = query_.rank_by,
      .filter = query_.FilterFor(line),
      .device_count = cell.options.device_count(),
      .priced_count = each ? 1.0 * cell.options.device_count() : 1};
  return RankVectors(ranking, solver_.figures(),
                     solver_.Settle(line, cell, group, terms).terms,
                     terms.size(), ranks_.data()) <= worst_rank;
}

}  // namespace fitmatrix
