// Puts an upgrade plan into words.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_UPGRADES_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_UPGRADES_H_

#include <string>

#include "engine/advice/evaluated_cell.h"
#include "engine/advice/upgrades/finder.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

void WriteUpgrades(const EvaluatedCell& current, const UpgradePlan& plan,
                   google::protobuf::RepeatedPtrField<v1::Upgrade>* upgrades);

// An empty list of upgrades always gets a note, first, that says why.
//
// REQUIRES: `report` has its improvements, and upgrades written from `plan`.
void WriteUpgradeNotes(const EvaluatedCell& current, const UpgradePlan& plan,
                       v1::EvaluateResponse* report);

// What to buy and what it costs, as in "Move to 2 x RTX 3090, for about
// $3,300".
std::string PurchaseText(const EvaluatedCell& current,
                         const v1::Upgrade& upgrade);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_UPGRADES_H_
