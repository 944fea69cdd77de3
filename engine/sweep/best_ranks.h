// Ranks the best cases of a line's cells, a vector of machines at a time, and
// compares them with what they must beat.

#ifndef FITMATRIX_ENGINE_SWEEP_BEST_RANKS_H_
#define FITMATRIX_ENGINE_SWEEP_BEST_RANKS_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "engine/estimate/best_case.h"
#include "engine/sweep/cell_rank.h"
#include "engine/sweep/machine_table.h"

namespace fitmatrix {

// A score that only breaks ties in speed is not worth a close bound.
constexpr bool BoundsScoreClosely(v1::RankBy rank_by) {
  return rank_by == v1::RANK_BY_SCORE || rank_by == v1::RANK_BY_PRICE;
}

// What bounds the cells of a line, on any machine.
struct LineBound {
  LeastWork work;
  float multiple;     // As BestCaseOf() takes it.
  float most_score;   // From ScoreCeiling().
  ScoreInputs score;  // Only read where BoundsScoreClosely().
};

// The last order that matters on each of kSimdWidth machines, in halves.
struct alignas(kSimdBytes) BarVector {
  void Set(size_t lane, uint64_t order);

  Simd<uint32_t> rank;
  Simd<uint32_t> score_rank;
};

// Writes a word to `lanes` for each of `vectors`, which are positions in
// `machines` and in `bars`. It has a bit for each lane whose best case passes
// the filter, with an order of at most `last_order` and of at most its bar.
// `bars` may be null.
//
// REQUIRES: last_order <= LastOrderOf(kUnsupportedRank).
void FindLanesThatMayClear(const LineBound& line, const RankingTerms& terms,
                           uint64_t last_order, const BoundVectors& machines,
                           const BarVector* bars,
                           absl::Span<const uint32_t> vectors, uint32_t* lanes);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_BEST_RANKS_H_
