// Keeps the first keys of an unranked sweep, with no comparison sort.

#ifndef FITMATRIX_ENGINE_SWEEP_GRID_ORDER_H_
#define FITMATRIX_ENGINE_SWEEP_GRID_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/sweep/key_sink.h"

namespace fitmatrix {

// As KeepTopK(), but several times faster, and Take() gives the keys in order.
//
// REQUIRES: each key has an order of 0, and an index below `cell_count`.
std::unique_ptr<KeySink> KeepFirstInGridOrder(int64_t cell_count, size_t count);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_GRID_ORDER_H_
