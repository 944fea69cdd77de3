// Seeded random matrix requests over the built-in catalog.

#ifndef FITMATRIX_TESTS_ENGINE_RANDOM_MATRIX_H_
#define FITMATRIX_TESTS_ENGINE_RANDOM_MATRIX_H_

#include "fitmatrix/v1/fit_service.pb.h"
#include "tests/engine/random_requests.h"

namespace fitmatrix {

// A small grid, whose every axis is named, and a query without a basket.
v1::EvaluateMatrixRequest RandomMatrix(Dice& dice);

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_ENGINE_RANDOM_MATRIX_H_
