// The cell that advice is about, and the catalog entries behind it.

#ifndef FITMATRIX_ENGINE_ADVICE_EVALUATED_CELL_H_
#define FITMATRIX_ENGINE_ADVICE_EVALUATED_CELL_H_

#include <string>

#include "absl/strings/string_view.h"
#include "engine/answer/estimator.h"
#include "engine/machine/cost.h"
#include "engine/request/cell.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// A view: everything that it refers to must outlive it.
struct EvaluatedCell {
  const Estimator& estimator;
  const Cell& cell;
  const v1::Evaluation& evaluation;  // The answer for `cell`.

  const v1::CatalogFile& catalog() const {
    return estimator.catalog().contents();
  }
  const v1::Model& model() const { return *cell.model->entry; }
  const Machine& machine() const { return *cell.machine; }
  const v1::Hardware& hardware() const { return *cell.device().entry; }
  const v1::Buyer& buyer() const { return cell.buyer->terms; }
  const v1::Quant& quant() const { return catalog().quants(cell.quant); }
  const v1::Workload& workload() const {
    return catalog().workloads(cell.workload);
  }
  const v1::Options& options() const { return evaluation.options(); }
  const v1::Memory& memory() const { return evaluation.memory(); }
  const v1::Speed& speed() const { return evaluation.speed(); }
  const v1::Market& market() const { return catalog().market(); }
  v1::Verdict verdict() const { return evaluation.verdict(); }
  bool runs() const { return Runs(evaluation.fit()); }

  // The machine's name, or the device's after its count if there are several.
  std::string SetupName() const;

  // These two name the users and the tokens that their figures are for.
  // REQUIRES: it runs.
  std::string DecodeText() const;  // "42 tok/s for each of 8 users"
  std::string FirstTokenSentence() const;

  // The most requests that the runtime should be told to run at once.
  int32_t SlotCount() const {
    return evaluation.has_serving()
               ? evaluation.serving().max_running_request_count()
               : options().concurrency();
  }

  // The name of the runtime that the evaluation resolved to.
  absl::string_view RuntimeName() const;

  // The runtime that does the work, which is not a front end. Null if the
  // evaluation names none that loads the quant.
  const v1::Runtime* FindEngine() const;

  // Whether the micro-batch is that engine's own. REQUIRES: there is an engine.
  bool HasDefaultMicroBatch() const;

  // Whether the device has memory of its own, beside the host's.
  bool HasDedicatedMemory() const;

  // Whether the machine is paid for by the hour, so that its parts are fixed.
  bool IsRented() const { return machine().entry->price_per_hour() > 0; }

  // Whether the buyer compares purchases, in the catalog's currency.
  bool BuysInDollars() const {
    return PaysDollars(buyer()) && !buyer().hourly();
  }

  // Whether its devices are cards of one kind that their owner can add to.
  bool CanAddCards() const {
    return cell.device().is_card() && !machine().mixed && !IsRented();
  }

  // The marketed memory of all its devices.
  double MarketedGib() const {
    return machine().Total(&v1::Hardware::memory_gib,
                           cell.options.device_count());
  }
};

// Whether the devices hold all of a model.
constexpr bool OnDevice(v1::Fit fit) {
  return fit == v1::FIT_RUNS_WELL || fit == v1::FIT_TIGHT;
}

// Whether `fit` comes before `other` in v1::Fit's order from best to worst.
constexpr bool FitsBetter(v1::Fit fit, v1::Fit other) { return fit < other; }

bool HasCapability(const v1::Model& model, v1::Capability capability);

// Returns the gist of `evaluation`.
Figures FiguresOf(const v1::Evaluation& evaluation);

// Whether a purchase may end at `figures`: both decode and the first token are
// usable for the workload of `current`. A saturated server's is not.
bool IsWorthPayingFor(const EvaluatedCell& current, const Figures& figures);

// The time that the request of `current` takes at `figures`, from sending it to
// the last token. It weighs prefill against decode as the workload does.
//
// REQUIRES: `figures` runs.
double RequestMs(const EvaluatedCell& current, const Figures& figures);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_EVALUATED_CELL_H_
