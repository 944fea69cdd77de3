// The sweep's one way to use several threads. ThreadSanitizer cannot see inside
// a stock TBB, so under it these run on plain threads instead.

#ifndef FITMATRIX_ENGINE_SWEEP_PARALLEL_FOR_H_
#define FITMATRIX_ENGINE_SWEEP_PARALLEL_FOR_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/sweep/key.h"

namespace fitmatrix {

// Calls `task` once with each of [0, count), starting them in that order, in
// the caller's TBB arena. The caller runs no other work while it waits.
void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> task);

// The most threads that it would use.
int ParallelThreadCount();

void ParallelSort(std::vector<Key>* keys);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_PARALLEL_FOR_H_
