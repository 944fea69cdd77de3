// The figures of many machines that could be bought, for one cell.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_QUOTES_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_QUOTES_H_

#include <cstdint>
#include <vector>

#include "engine/advice/cell_cache.h"
#include "engine/advice/upgrades/baseline.h"
#include "engine/advice/upgrades/offer.h"
#include "engine/answer/estimator.h"

namespace fitmatrix {

// Each offer is judged at the baseline's preferred quant, or else at its
// portable one, and is not yet priced. Shares work between the cells that it is
// asked about. Not thread-safe.
class Quotes {
 public:
  // `estimator` must outlive it.
  explicit Quotes(const Estimator* estimator);

  // Returns `count` of each of the catalog's `devices`.
  std::vector<Offer> ForDevices(const Baseline& baseline,
                                const std::vector<int>& devices, int32_t count);

  // Returns each of the buyer's candidates.
  std::vector<Offer> ForCandidates(const Baseline& baseline);

 private:
  const Estimator* estimator_;
  CellCache<std::vector<Figures>> on_every_device_;
  CellCache<std::vector<Figures>> on_every_candidate_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_QUOTES_H_
