// Improvements that turn on something which the defaults leave off. Neither is
// proposed where the gain would not be felt.

#ifndef FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_SPEEDUPS_H_
#define FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_SPEEDUPS_H_

#include "engine/advice/improvements/proposer.h"

namespace fitmatrix {

// Whether a faster decode would be felt.
bool WantsFasterDecode(const EvaluatedCell& current);

// A larger micro-batch, for a slow first token.
void TryMicroBatch(Proposer& proposer);

// The model's own prediction layers, or a small model of its line, where the
// engine's command can turn that on.
void TrySpeculation(Proposer& proposer);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_SPEEDUPS_H_
