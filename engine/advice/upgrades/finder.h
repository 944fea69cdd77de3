// Decides what hardware, if any, is worth buying for a cell.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_FINDER_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_FINDER_H_

#include <vector>

#include "engine/advice/evaluated_cell.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/upgrades/baseline.h"
#include "engine/advice/upgrades/offer.h"
#include "engine/advice/upgrades/quotes.h"
#include "engine/answer/estimator.h"
#include "engine/request/custom_entries.h"

namespace fitmatrix {

// A view: the cell that it is for must outlive it.
struct UpgradePlan {
  CustomEntries machines;  // Those that the rest need, such as a pair of cards.
  Baseline baseline;
  // Whether the picks are from outside the owner's usual market, for want of
  // anything in it that runs the model.
  bool other_market = false;
  // Whether something would help, but its speed is extrapolated.
  bool skipped_unmeasured = false;
  // The least that something which helps costs, where that is past the buyer's
  // `max_cost`; or else 0.
  double cheapest_over_budget = 0;
  // A candidate that would help but is only for rent, where the buyer compares
  // purchases; or else null.
  const PreparedMachine* only_for_rent = nullptr;
  // Distinct, in the order of their kinds.
  std::vector<Offer> picks;

  UpgradePlan(const EvaluatedCell& current, const Improvements& free)
      : baseline(current, free, machines) {}
};

// Shares work between the cells that it is asked about. Not thread-safe.
class UpgradeFinder {
 public:
  // `estimator` must outlive it. Every cell must have the same buyer.
  explicit UpgradeFinder(const Estimator* estimator) : quotes_(estimator) {}

  // `free` are the free improvements to `current`.
  UpgradePlan Find(const EvaluatedCell& current, const Improvements& free);

  // The same picks, for a caller who has no use for the improvements. They are
  // not looked for where nothing would be bought anyway.
  UpgradePlan Find(const EvaluatedCell& current);

 private:
  class Search;

  // Fills the next two, at the first search.
  void ListDevices(const EvaluatedCell& current);

  // The catalog's devices that the buyer could be told to buy, the cheapest
  // first.
  std::vector<int> at_current_prices_;
  std::vector<int> at_outdated_prices_;
  bool has_listed_ = false;
  Quotes quotes_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_FINDER_H_
