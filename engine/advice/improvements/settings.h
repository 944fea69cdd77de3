// Improvements that mend a setting which is doing harm.

#ifndef FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_SETTINGS_H_
#define FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_SETTINGS_H_

#include "engine/advice/improvements/proposer.h"

namespace fitmatrix {

// Undoes explicit options, shrinks the cache, and frees the placement and the
// count of devices.
void TrySettings(Proposer& proposer);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_SETTINGS_H_
