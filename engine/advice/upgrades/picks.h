// Picks, from the purchases that would help, the few that are worth showing.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_PICKS_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_PICKS_H_

#include <optional>
#include <vector>

#include "engine/advice/evaluated_cell.h"
#include "engine/advice/upgrades/offer.h"

namespace fitmatrix {

// Returns one of v1::Market's thresholds as it applies to the buyer. It sets no
// limit on another currency, or on a cost an hour.
double ThresholdFor(const EvaluatedCell& current, double usd);

// Whether the computer of `current` would take the offer's devices, in place of
// its own.
bool HasRoomFor(const EvaluatedCell& current, const Offer& offer);

// The offers that keep the present cards.
struct AddedCards {
  std::optional<Offer> second_card;
  std::optional<Offer> mixed_pair;
};

// Returns at most one offer of each kind, in the order of the kinds. None is
// beaten by another on both cost and decode speed. None costs more than another
// without being clearly faster, unless it is the only one that keeps the
// vendor, or the cheaper one adds a card.
std::vector<Offer> PickUpgrades(const EvaluatedCell& current,
                                const Figures& baseline,
                                const std::vector<Offer>& offers,
                                const AddedCards& added);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_PICKS_H_
