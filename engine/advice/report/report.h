// The full report on one cell.

#ifndef FITMATRIX_ENGINE_ADVICE_REPORT_REPORT_H_
#define FITMATRIX_ENGINE_ADVICE_REPORT_REPORT_H_

#include "absl/status/status.h"
#include "engine/answer/estimator.h"
#include "engine/request/cell.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Refuses `sections` that name nothing, or that stand beside a view.
absl::Status CheckSections(const v1::EvaluateRequest& request);

// Fills the parts of `report` that the request's view or sections ask for.
//
// REQUIRES: `report->evaluation()` is already the answer for `cell`.
void WriteReport(const Estimator& estimator, const Cell& cell,
                 const v1::EvaluateRequest& request,
                 v1::EvaluateResponse* report);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_REPORT_REPORT_H_
