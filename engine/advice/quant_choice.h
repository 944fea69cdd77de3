// Picks quants for a cell.

#ifndef FITMATRIX_ENGINE_ADVICE_QUANT_CHOICE_H_
#define FITMATRIX_ENGINE_ADVICE_QUANT_CHOICE_H_

#include <cstdint>
#include <optional>

#include "engine/answer/estimator.h"
#include "engine/request/cell.h"

namespace fitmatrix {

// Whether the cell's model comes in its quant at all, in any file format.
bool IsOffered(const Cell& cell);

// A quant that runs.
struct QuantPick {
  int quant = 0;
  Figures figures;
};

enum class Quants : uint8_t { kAll, kSound };

// Returns the quant with the best score, the first on a tie, among those that
// can be acted on: a file is published, and no unstated host is needed. Where
// none of those is fast enough to use and another is, it gives up the second
// condition, or else the first, or else both. A quant that hurts quality gives
// way to the best sound one, if that meets the target for decode.
//
// The cell's own quant is judged by the user's file of it, if there is one.
std::optional<QuantPick> BestRunningQuant(const Estimator& estimator,
                                          const Cell& cell,
                                          Quants among = Quants::kAll);

// That quant; or if none runs, the nearest to the usual one that is supported.
int BestQuant(const Estimator& estimator, const Cell& cell);

// As BestQuant(), but a model described from a file keeps that file's quant.
int QuantToRecommend(const Estimator& estimator, const Cell& cell);

// Returns the quant that people would try first for the cell's model: the
// standard one, or the model's native one where the standard one is not
// offered.
int UsualQuant(const Estimator& estimator, const Cell& cell);

// Returns the cell to judge a purchase by: at the usual quant, if its own hurts
// quality. Nobody buys hardware to run a quant that spoils the model.
Cell WithQuantToBuyFor(const Estimator& estimator, const Cell& cell);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_QUANT_CHOICE_H_
