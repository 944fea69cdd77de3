// Asks the engine, and holds its answer to answer_faults.h, to what the request
// asked for, and to the same question asked in another way. The seeded tests
// and the fuzzers share these.

#ifndef FITMATRIX_TESTS_SUPPORT_CHECKED_CALLS_H_
#define FITMATRIX_TESTS_SUPPORT_CHECKED_CALLS_H_

#include <cstdint>
#include <string>

#include "engine/engine.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

struct CheckedCall {
  std::string fault;     // Empty if nothing is wrong.
  bool refused = false;  // The request, or one in a batch.
  bool runs = false;     // Some result, row or plan does.
};

// Limits under which any request takes milliseconds.
inline constexpr MatrixLimits kQuickLimits = {.max_axis_names = 8,
                                              .max_cells = 40'000,
                                              .max_sweep_cost = 2'000'000,
                                              .max_recommended_rows = 3};

// A matrix's limit is lowered to this.
inline constexpr int64_t kMostCheckedRows = 30;

// Each result must be what Evaluate gives.
CheckedCall CheckCall(const Engine& engine,
                      const v1::EvaluateBatchRequest& batch);

// Rows must be in order, pass the filter, and equal what Evaluate, columns, an
// offset and a resumed stream give.
CheckedCall CheckCall(const Engine& engine, v1::EvaluateMatrixRequest request);

// Plans must meet the targets and the rate, with the figures of Evaluate.
CheckedCall CheckCall(const Engine& engine,
                      const v1::PlanServingRequest& request);

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_CHECKED_CALLS_H_
