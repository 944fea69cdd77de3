// One cell on one runtime, solved: the formula, and then the steady state of
// any traffic.

#ifndef FITMATRIX_ENGINE_ANSWER_RUN_H_
#define FITMATRIX_ENGINE_ANSWER_RUN_H_

#include <optional>

#include "engine/estimate/figures.h"
#include "engine/estimate/formula.h"
#include "engine/estimate/run_config.h"
#include "engine/runtime/select.h"
#include "engine/serving/replica.h"
#include "engine/serving/server.h"

namespace fitmatrix {

// A view: `config` must outlive it.
struct SolvedRun {
  // `fitted`, if given, replace the devices' own constants, and must outlive it
  // too. It leaves any traffic to Load().
  //
  // REQUIRES: `config` is for the runtime of `choice`, and is not refused.
  SolvedRun(const RunConfig& run, const RuntimeChoice& choice,
            const SpeedConstants* fitted = nullptr);

  v1::Fit fit() const { return static_cast<v1::Fit>(solution.placement.fit); }
  // REQUIRES: it runs.
  ModelServer AsServer() const {
    return {config, model, device, solution, constants};
  }
  // If it runs and the cell has traffic, sets `serving` and judges it by that.
  void Load();
  Figures Gist() const;

  // A decode step: under traffic, one of the mean batch. REQUIRES: it runs.
  StepTime TypicalStep() const;

  const RunConfig& config;
  const SpeedConstants& constants;
  ModelTerms model;
  DeviceTerms device;
  StageList stages;
  double unclaimed_share;  // From LimitToStatedShare().
  Solution solution;
  std::optional<SteadyState> serving;
};

// Returns the gist of `cell` under `choice`, which may have no runtime.
Figures EstimateUnder(const PreparedCatalog& catalog, const Cell& cell,
                      const RuntimeChoice& choice);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ANSWER_RUN_H_
