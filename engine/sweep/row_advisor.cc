#include "engine/sweep/row_advisor.h"

#include "engine/advice/evaluated_cell.h"
#include "engine/advice/upgrades/upgrades.h"

namespace fitmatrix {

void RowAdvisor::Advise(const Cell& cell, v1::Row* row) {
  const EvaluatedCell current = {*estimator_, cell, row->evaluation()};
  models_.Find(cell, row->mutable_more_models());
  WriteUpgrades(current, upgrades_.Find(current), row->mutable_upgrades());
}

}  // namespace fitmatrix
