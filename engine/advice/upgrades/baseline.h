// What an upgrade has to beat: the present hardware, at the best that it does
// for free.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_BASELINE_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_BASELINE_H_

#include "engine/advice/evaluated_cell.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/upgrades/offer.h"
#include "engine/request/custom_entries.h"

namespace fitmatrix {

// A view: the constructor's arguments must outlive it, but for `free`.
class Baseline {
 public:
  // `free` are the free improvements to `current`. `machines` keeps any that it
  // makes.
  Baseline(const EvaluatedCell& current, const Improvements& free,
           CustomEntries& machines);

  // Whether `offer` is usable, and a real gain. `speed_share` is the share of
  // the present speed that it must keep where its gain is memory.
  bool IsBeatenBy(const Offer& offer, double speed_share = 1) const;

  // Whether nothing is worth buying. More free improvements never undo that.
  bool needs_nothing() const { return free_fix || ample; }

  Cell CellOf(const Offer& offer) const;

  // What offers are judged with, where they can run its quant, and where not.
  Cell preferred;
  Cell portable;
  // The present hardware at that quant. Of devices that cannot all work
  // together, it has the best that can.
  Cell cell;
  v1::Evaluation evaluation;
  // The quickest of that and the free improvements that count, with the best
  // fit of any.
  Figures best;

  bool works = false;  // Whether the present setup, or `cell`, is usable.
  bool meets_targets = false;  // Whether something that counts meets them,
  bool ample = false;  // and decodes so fast that nothing is worth money.
  // Whether `cell` fits with its headroom where the request, as put, does not.
  bool free_fix = false;
  double least_gib = 0;  // The marketed memory that an offer must have.

 private:
  void ChooseCell(CustomEntries& machines);
  void Count(const Figures& figures);

  const EvaluatedCell& current_;
  double owned_gib_ = 0;
  float rate_to_beat_ = 0;
  float score_to_beat_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_BASELINE_H_
