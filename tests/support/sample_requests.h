// Valid requests that between them use every part of the API. Random changes
// start from these, in the seeded tests and in the fuzzers.

#ifndef FITMATRIX_TESTS_SUPPORT_SAMPLE_REQUESTS_H_
#define FITMATRIX_TESTS_SUPPORT_SAMPLE_REQUESTS_H_

#include <vector>

#include "catalog/catalog.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// In each, something runs. `catalog` is the built-in one. Pairings ask for the
// basic view.
std::vector<v1::EvaluateRequest> SamplePairings(const Catalog& catalog);
std::vector<v1::EvaluateMatrixRequest> SampleMatrices();
std::vector<v1::PlanServingRequest> SamplePlans();

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_SAMPLE_REQUESTS_H_
