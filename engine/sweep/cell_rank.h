// Turns a cell's figures into the high half of its key, without branches. The
// rank never improves as a figure worsens, so a cell's best case bounds it.

#ifndef FITMATRIX_ENGINE_SWEEP_CELL_RANK_H_
#define FITMATRIX_ENGINE_SWEEP_CELL_RANK_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "catalog/base/units.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/estimate/simd/device_groups.h"
#include "engine/sweep/figure_filter.h"
#include "engine/sweep/key.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// What ranking and filtering need to know of kSimdWidth machines.
struct alignas(kSimdBytes) PriceVector {
  Simd<double> price;   // Of the whole machine, or of one bare device.
  Simd<uint32_t> tier;  // kOutdatedTier, or 0.
  Simd<int32_t> max_device_count;  // 0 in the padding, which filters it out.
};

// The same for all the cells of a line on one group of machines.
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

// The rank of lane `i`, which is kFilteredRank if the filter drops it.
template <v1::RankBy kRankBy>
uint32_t RankOf(const RankingTerms& terms, const FigureVector& cells,
                const PriceVector& devices, size_t i) {
  const int32_t fit = cells.fit[i];
  const bool kept = And(terms.filter.Keeps(cells, i),
                        terms.device_count <= devices.max_device_count[i]);
  const uint32_t running = RankOfRunning<kRankBy>(terms, cells, devices, i);
  const uint32_t failed =
      fit == v1::FIT_TOO_LARGE ? kTooLargeRank : kUnsupportedRank;
  const uint32_t rank = fit <= v1::FIT_OFFLOAD ? running : failed;
  return kept ? rank : kFilteredRank;
}

// Returns `loop(constant)`, where the constant's value is `rank_by`, so that
// each ranking gets a loop of its own. RANK_BY_NONE ranks by score.
template <typename Loop>
auto UnderRanking(v1::RankBy rank_by, const Loop& loop) {
  using Ranking = v1::RankBy;
  switch (rank_by) {
    case v1::RANK_BY_DECODE:
      return loop(std::integral_constant<Ranking, v1::RANK_BY_DECODE>());
    case v1::RANK_BY_TTFT:
      return loop(std::integral_constant<Ranking, v1::RANK_BY_TTFT>());
    case v1::RANK_BY_PRICE:
      return loop(std::integral_constant<Ranking, v1::RANK_BY_PRICE>());
    case v1::RANK_BY_VALUE:
      return loop(std::integral_constant<Ranking, v1::RANK_BY_VALUE>());
    default:
      return loop(std::integral_constant<Ranking, v1::RANK_BY_SCORE>());
  }
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_CELL_RANK_H_
