// The recommendations that a matrix row carries.

#ifndef FITMATRIX_ENGINE_SWEEP_ROW_ADVISOR_H_
#define FITMATRIX_ENGINE_SWEEP_ROW_ADVISOR_H_

#include "engine/advice/more_models.h"
#include "engine/advice/upgrades/finder.h"
#include "engine/answer/estimator.h"
#include "engine/request/cell.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Gives the rows of one stream the more-models and upgrades that their reports
// would have, sharing work between rows in bounded memory. Not thread-safe.
class RowAdvisor {
 public:
  // `estimator`, and whatever every cell points to, must outlive it. Every cell
  // must have the same buyer.
  explicit RowAdvisor(const Estimator* estimator)
      : estimator_(estimator), models_(estimator), upgrades_(estimator) {}

  // REQUIRES: `row` has the answer for `cell`, and no recommendations yet.
  void Advise(const Cell& cell, v1::Row* row);

 private:
  const Estimator* estimator_;
  ModelFinder models_;
  UpgradeFinder upgrades_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_ROW_ADVISOR_H_
