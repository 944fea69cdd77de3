// The shares of memory that serving runtimes are told to take.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_MEMORY_SHARES_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_MEMORY_SHARES_H_

#include "engine/advice/evaluated_cell.h"
#include "fitmatrix/v1/launch.pb.h"

namespace fitmatrix {

// Sets the three shares of `values`, each as the runtimes that take it mean it.
//
// REQUIRES: the cell runs.
void SetMemoryShares(const EvaluatedCell& current, v1::LaunchValues& values);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_MEMORY_SHARES_H_
