// What is behind a cell's speeds and usability.

#ifndef FITMATRIX_ENGINE_ANSWER_EXPLANATION_H_
#define FITMATRIX_ENGINE_ANSWER_EXPLANATION_H_

#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"
#include "fitmatrix/v1/report.pb.h"

namespace fitmatrix {

// REQUIRES: `cell` runs.
v1::Explanation Explain(const PreparedCatalog& catalog, const Cell& cell);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ANSWER_EXPLANATION_H_
