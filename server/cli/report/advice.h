// The second part of a report, as `fitmatrix evaluate` shows it.

#ifndef FITMATRIX_SERVER_CLI_REPORT_ADVICE_H_
#define FITMATRIX_SERVER_CLI_REPORT_ADVICE_H_

#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/terminal/page.h"

namespace fitmatrix {

// Adds what to do about the answer: limits, improvements, alternatives,
// commands and upgrades. A part that the report lacks is left out.
void AddAdvice(const v1::EvaluateResponse& report, Page& page);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_REPORT_ADVICE_H_
