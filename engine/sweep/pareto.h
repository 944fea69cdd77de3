// Keeps the price frontier of a sweep.

#ifndef FITMATRIX_ENGINE_SWEEP_PARETO_H_
#define FITMATRIX_ENGINE_SWEEP_PARETO_H_

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "engine/sweep/grid.h"
#include "engine/sweep/key_sink.h"
#include "engine/sweep/query.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Of the keys that it is given, those that have a price and beat every one that
// costs no more. Those whose price is outdated can only add to its dear end.
class PriceFrontier {
 public:
  explicit PriceFrontier(v1::RankBy rank_by) : rank_by_(rank_by) {}

  // What must improve with the price; lower is better.
  static uint32_t Worth(v1::RankBy rank_by, const Key& key) {
    return rank_by == v1::RANK_BY_PRICE ? key.score_rank() : key.rank();
  }

  // REQUIRES: `key` is of something that runs.
  void Add(const Key& key, const ComparedCost& cost);

  // The cheapest first.
  std::vector<Key> Keys() const;

 private:
  v1::RankBy rank_by_;
  // The outdated prices after all the current ones.
  std::map<std::pair<bool, double>, Key> best_by_price_;
};

// Keeps the frontier of the cells that run. The arguments must outlive it.
std::unique_ptr<KeySink> KeepParetoFrontier(const Grid& grid,
                                            const Query& query);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_PARETO_H_
