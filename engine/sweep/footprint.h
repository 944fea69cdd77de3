// How much memory a matrix will take, said before it is taken, so that a server
// can refuse one that it has no room for. Each figure errs high.
//
// Neither counts the messages, nor the few megabytes of keys that a sweep holds
// only while it has a thread.

#ifndef FITMATRIX_ENGINE_SWEEP_FOOTPRINT_H_
#define FITMATRIX_ENGINE_SWEEP_FOOTPRINT_H_

#include <cstdint>

#include "catalog/catalog.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

struct Grid;
struct Query;

// What opening `request` adds to a copy of it: its models and machines,
// prepared. A list past `max_axis_names` is refused unread, and takes nothing.
int64_t EntryBytes(const Catalog& catalog,
                   const v1::EvaluateMatrixRequest& request,
                   int64_t max_axis_names);

// The same for a plan, with its search.
int64_t EntryBytes(const v1::PlanServingRequest& request,
                   int64_t max_axis_names);

// The same for one pairing, with the search for its upgrades.
int64_t EntryBytes(const v1::EvaluateRequest& request);

// What sweeping `grid` for `request` adds to that, but for the page of keys.
int64_t SweepBytes(const Grid& grid, const Query& query,
                   const v1::EvaluateMatrixRequest& request);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_FOOTPRINT_H_
