#include "engine/sweep/best_ranks.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "engine/estimate/simd/vectorised.h"

namespace fitmatrix {
namespace {

constexpr Simd<uint32_t> kLaneBits = [] {
  Simd<uint32_t> bits = {};
  for (size_t i = 0; i < kSimdWidth; ++i) bits[i] = uint32_t{1} << i;
  return bits;
}();

constexpr BarVector kNoBars = [] {
  BarVector bars = {};
  bars.rank.fill(kUnsupportedRank + 1);
  return bars;
}();

// These two take a short loop for each step. In a longer one GCC turns selects
// into branches, and then does not vectorise.

template <v1::RankBy kRankBy>
void WriteBestCases(const LineBound& line, const VectorOf<LeastCosts>& costs,
                    float usable_tokens_per_second, FigureVector& best) {
  Simd<float> step_s;
  Simd<float> ttft_s;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const BestCase run = BestCaseOf(line.work, costs.At(i), line.multiple);
    // A cell that would be too slow passes the filter only by not running.
    best.fit[i] = run.decode_tokens_per_second < usable_tokens_per_second
                      ? int32_t{v1::FIT_TOO_LARGE}
                      : run.fit;
    best.decode_tokens_per_second[i] = run.decode_tokens_per_second;
    best.ttft_ms[i] = 1000 * run.ttft_s;
    best.user_count[i] = line.work.user_count;
    step_s[i] = run.step_s;
    ttft_s[i] = run.ttft_s;
  }
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const BestCase run = {
        .fit = best.fit[i],
        .step_s = step_s[i],
        .ttft_s = ttft_s[i],
        .decode_tokens_per_second = best.decode_tokens_per_second[i]};
    best.score[i] = BoundsScoreClosely(kRankBy) ? BestScoreOf(line.score, run)
                                                : line.most_score;
  }
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const float score = best.score[i];
    const float decode = best.decode_tokens_per_second[i];
    const bool runs = best.fit[i] <= v1::FIT_OFFLOAD;
    best.score[i] = runs ? score : 0;
    best.decode_tokens_per_second[i] = runs ? decode : 0;
  }
}

// Returns a bit for each lane, which is set if it clears both.
template <v1::RankBy kRankBy>
uint32_t LanesThatClear(const RankingTerms& terms, const FigureVector& best,
                        const PriceVector& prices, const Key& cutoff,
                        const BarVector& bars) {
  Simd<uint32_t> ranks;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    ranks[i] = RankOf<kRankBy>(terms, best, prices, i);
  }
  uint32_t lanes = 0;
  FITMATRIX_KEEP_LOOP
  for (size_t i = 0; i < kSimdWidth; ++i) {
    const uint32_t score_rank = HighestFirst(best.score[i]);
    const uint32_t bit = kLaneBits[i];
    const auto clears = [&](uint32_t bar_rank, uint32_t bar_score_rank) {
      // On a tie in rank the score decides.
      return ranks[i] < bar_rank + (score_rank <= bar_score_rank ? 1 : 0) ? bit
                                                                          : 0;
    };
    lanes |= clears(cutoff.rank(), cutoff.score_rank()) &
             clears(bars.rank[i], bars.score_rank[i]);
  }
  return lanes;
}

FITMATRIX_VECTORISED void ScreenVectors(
    const LineBound& line, const RankingTerms& terms, const Key cutoff,
    const BoundVectors& machines, const BarVector* bars,
    absl::Span<const uint32_t> vectors, uint32_t* __restrict lanes) {
  UnderRanking(terms.rank_by, [&](auto rank_by) {
    for (size_t k = 0; k < vectors.size(); ++k) {
      const size_t v = vectors[k];
      FigureVector best;
      WriteBestCases<rank_by>(line, machines.least_costs[v],
                              terms.filter.usable_tokens_per_second, best);
      lanes[k] =
          LanesThatClear<rank_by>(terms, best, machines.prices[v], cutoff,
                                  bars != nullptr ? bars[v] : kNoBars);
    }
  });
}

}  // namespace

void BarVector::Set(size_t lane, uint64_t order) {
  const Key bar = {.order = std::min(order, LastOrderOf(kUnsupportedRank))};
  rank[lane] = bar.rank();
  score_rank[lane] = bar.score_rank();
}

void FindLanesThatMayClear(const LineBound& line, const RankingTerms& terms,
                           uint64_t last_order, const BoundVectors& machines,
                           const BarVector* bars,
                           absl::Span<const uint32_t> vectors,
                           uint32_t* lanes) {
  ScreenVectors(line, terms, {.order = last_order}, machines, bars, vectors,
                lanes);
}

}  // namespace fitmatrix
