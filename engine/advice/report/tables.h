// The tables of a report.

#ifndef FITMATRIX_ENGINE_ADVICE_REPORT_TABLES_H_
#define FITMATRIX_ENGINE_ADVICE_REPORT_TABLES_H_

#include "engine/advice/evaluated_cell.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

void WriteWorkloadTable(const EvaluatedCell& current,
                        v1::EvaluateResponse* report);

// With the recommended quant.
void WriteQuantTable(const EvaluatedCell& current,
                     v1::EvaluateResponse* report);

void WriteContextCurve(const EvaluatedCell& current,
                       v1::EvaluateResponse* report);

void WriteTimelines(const EvaluatedCell& current, v1::EvaluateResponse* report);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_REPORT_TABLES_H_
