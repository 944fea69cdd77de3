// Finds the next page of a matrix's rows by sweeping its grid in parallel.
//
// Memory grows with the page and with the axes, never with their product. The
// page after it takes another sweep, so a stream holds no state but its last
// key, and any replica can continue from that.

#ifndef FITMATRIX_ENGINE_SWEEP_SWEEP_H_
#define FITMATRIX_ENGINE_SWEEP_SWEEP_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// Returns, in order, the first `count` keys of `query` over `grid` that come
// after `after`; fewer if there are no more. The result is CANCELLED once
// `cancelled`, which any thread may call, returns true.
//
// REQUIRES: `query` has no basket.
absl::StatusOr<std::vector<Key>> SweepPage(const Grid& grid, const Query& query,
                                           std::optional<Key> after,
                                           size_t count,
                                           absl::FunctionRef<bool()> cancelled);

// Returns how many keys all the pages have, under the same terms.
absl::StatusOr<int64_t> CountRows(const Grid& grid, const Query& query,
                                  absl::FunctionRef<bool()> cancelled);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_SWEEP_H_
