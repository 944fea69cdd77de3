// Cards to put beside those that the buyer has.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_ADDED_CARDS_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_ADDED_CARDS_H_

#include <vector>

#include "engine/advice/evaluated_cell.h"
#include "engine/advice/upgrades/baseline.h"
#include "engine/request/cell.h"
#include "engine/request/custom_entries.h"

namespace fitmatrix {

// Returns `cell` on the present machine with a candidate's cards added, for the
// cheapest candidate of each size that is bare cards of the present kind. Each
// machine has its candidate's id and labels, and that price for every card.
// `machines` keeps them.
std::vector<Cell> WithCandidateCards(const EvaluatedCell& current,
                                     const Cell& cell, CustomEntries& machines);

// Returns those of the catalog's `devices`, which are the cheapest first, that
// are worth trying beside a lone card that lacks memory: the same vendor's,
// large enough to hold the model with it but not without, and each with more
// memory or bandwidth than any before it.
std::vector<int> CardsToPairWith(const EvaluatedCell& current,
                                 const Baseline& baseline,
                                 const std::vector<int>& devices);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_ADDED_CARDS_H_
