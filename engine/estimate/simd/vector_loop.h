// The steps of Solve(), for a vector of machines at a time.

#ifndef FITMATRIX_ENGINE_ESTIMATE_SIMD_VECTOR_LOOP_H_
#define FITMATRIX_ENGINE_ESTIMATE_SIMD_VECTOR_LOOP_H_

#include "engine/estimate/formula.h"
#include "engine/estimate/simd/device_groups.h"

namespace fitmatrix {

// Writes the figures of `model` on the picked vectors of `machines`. They have
// the same bits as Solve() gives.
//
// REQUIRES: `model` is for their stack and device count.
void SolvePicked(const ModelTerms& model, const SimdMachines& machines,
                 PickedVectors picked, FigureVector* figures);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_SIMD_VECTOR_LOOP_H_
