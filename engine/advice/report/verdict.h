// The answer in a few words.

#ifndef FITMATRIX_ENGINE_ADVICE_REPORT_VERDICT_H_
#define FITMATRIX_ENGINE_ADVICE_REPORT_VERDICT_H_

#include "engine/advice/evaluated_cell.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Writes the verdict, summary and tags.
//
// REQUIRES: the quant table has been written.
void WriteVerdict(const EvaluatedCell& current, v1::EvaluateResponse* report);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_REPORT_VERDICT_H_
