// The one thing to do about an answer.

#ifndef FITMATRIX_ENGINE_ADVICE_REPORT_NEXT_STEP_H_
#define FITMATRIX_ENGINE_ADVICE_REPORT_NEXT_STEP_H_

#include "engine/advice/evaluated_cell.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// REQUIRES: `report` has its improvements, commands, more models and upgrades.
void WriteNextStep(const EvaluatedCell& current, v1::EvaluateResponse* report);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_REPORT_NEXT_STEP_H_
