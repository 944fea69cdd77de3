// What a cell passes on when one thing about it changes. An option that was
// chosen for one quant, workload, model or device may not suit another.

#ifndef FITMATRIX_ENGINE_ADVICE_CELL_CHANGES_H_
#define FITMATRIX_ENGINE_ADVICE_CELL_CHANGES_H_

#include "engine/advice/evaluated_cell.h"
#include "engine/request/cell.h"
#include "engine/request/custom_entries.h"

namespace fitmatrix {

// Keeps every option, so that the quant table shows what asking for each quant
// would. The user's own file stays with its quant.
Cell WithQuant(Cell cell, int quant);

// Keeps how the server is started, its context included. The sizes of a request
// are what tells workloads apart, so another workload has its own.
Cell WithWorkload(Cell cell, int workload);

// Leaves the placement to the estimator: a count of layers suits one model on
// one device.
Cell WithAutomaticPlacement(Cell cell);

// Lets the sizes of a request shrink, if they overflow the new context.
Cell WithContext(Cell cell, int32_t context_tokens);

// Each of these three keeps in `machines` the one that it makes, which has no
// name, price or labels of the old one's.

// Leaves `count` of the cell's largest device in the same host, and no other.
// Another count has its parallel plan chosen afresh.
Cell WithDeviceCount(const PreparedCatalog& catalog, Cell cell, int32_t count,
                     CustomEntries& machines);

// Gives the host that much memory, all of which offload may use. `new_class`,
// unless it is null, replaces the computer. A bare device's host is in the
// options.
Cell WithHostMemory(const PreparedCatalog& catalog, Cell cell,
                    double installed_gib, const v1::HostClass* new_class,
                    CustomEntries& machines);

// Puts the catalog's `card` before the cell's own devices.
Cell WithAddedCard(const PreparedCatalog& catalog, Cell cell,
                   const v1::Hardware& card, CustomEntries& machines);

// The cell with the context, request and placement that it resolved
// to made explicit, so that changing something else cannot move them.
Cell AsResolved(const EvaluatedCell& current);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_CELL_CHANGES_H_
