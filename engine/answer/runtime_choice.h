// Which of a machine's usual and preferred runtimes a cell gets, for one cell
// and for many side by side. The preferred one gives way where it does not run
// and the usual one does, or where only the usual one has a published file.

#ifndef FITMATRIX_ENGINE_ANSWER_RUNTIME_CHOICE_H_
#define FITMATRIX_ENGINE_ANSWER_RUNTIME_CHOICE_H_

#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/device_groups.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"
#include "engine/runtime/select.h"

namespace fitmatrix {

RuntimeChoice ChooseRuntime(const PreparedCatalog& catalog, const Cell& cell);

// Returns the runtime that an answer names for `config`, which has `fit` under
// `runtime`: a front end in place of its engine, where it would do just the
// same.
int RuntimeToName(const RunConfig& config, const DeviceRuntime& runtime,
                  v1::Fit fit);

// Whether a published file is known of the cell's quant, for `stack` or, with
// none, for any.
bool HasPublishedFile(const PreparedCatalog& catalog, const Cell& cell,
                      const RuntimeStack* stack);

// Whether cells with these options are solved one at a time, about
// kScalarCellWeight times as slowly.
inline bool NeedsScalarSolve(const v1::Options& options) {
  return options.has_traffic() || options.memory_utilization() > 0;
}
inline constexpr int kScalarCellWeight = 50;

// Writes the figures of `cell`, whose own machine is not read, on each machine
// of `group` that is picked. Returns false if all are FIT_UNSUPPORTED, and
// `figures` then holds nothing of use.
//
// REQUIRES: `figures` has room for the group's machines. The cell has the
// group's device count, if there is one.
bool SolveGroup(const PreparedCatalog& catalog, const Cell& cell,
                const SimdGroup& group, FigureVector* figures,
                PickedVectors picked = {});

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ANSWER_RUNTIME_CHOICE_H_
