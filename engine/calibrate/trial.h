// A measurement, ready to be predicted under any constants.

#ifndef FITMATRIX_ENGINE_CALIBRATE_TRIAL_H_
#define FITMATRIX_ENGINE_CALIBRATE_TRIAL_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/answer/estimator.h"
#include "engine/calibrate/measurements.h"
#include "engine/estimate/formula.h"
#include "engine/request/cell.h"
#include "engine/request/custom_entries.h"
#include "engine/runtime/select.h"

namespace fitmatrix {

// The estimator, the measurement and the cell's entries must outlive it.
class Trial {
 public:
  Trial(const Estimator& estimator, const Measurement& measurement,
        const Cell& cell);

  const Measurement& measurement() const { return *measurement_; }
  const Cell& cell() const { return cell_; }
  v1::Fit fit() const { return fit_; }

  // Whether the run kept part of the model on the host.
  bool offloaded() const;

  // Whether the engine agrees on what ran where, and the devices are alike, so
  // that constants can be fitted to it.
  bool usable() const;

  // Whether it had several times the clients that the server can run at once.
  bool overloaded() const { return overloaded_; }

  // These REQUIRE Runs(fit()).
  bool through_front_end() const {
    return choice_.runtime->stack.runtime != choice_.runtime->stack.engine;
  }
  const std::string& engine() const;
  const std::string& backend() const;
  const std::string& generation() const;
  // Whether the engine is a serving runtime.
  bool serves() const;
  // A name that the engines which are fitted together share.
  std::string family() const { return serves() ? "~servers" : engine(); }
  // The measurement's value by the engine's own formula.
  double Predict(const SpeedConstants& constants) const {
    return PredictOn({&constants, 1});
  }
  // The same with each device's own among `profiles`.
  double Predict(const SpeedProfiles& profiles) const;

 private:
  double PredictOn(absl::Span<const SpeedConstants> constants) const;

  const PreparedCatalog* catalog_;
  const Measurement* measurement_;
  Cell cell_;
  v1::Fit fit_;
  RuntimeChoice choice_;
  bool overloaded_ = false;
  ModelTerms terms_ = {};
  ModelTerms base_terms_ = {};  // For a gain: those without speculation.
};

// Returns a trial for each measurement, keeping in `machines` those that they
// name. The error gives the line of one that
// names an unknown model, device or quant.
absl::StatusOr<std::vector<Trial>> MakeTrials(
    const Estimator& estimator, absl::Span<const Measurement> measurements,
    CustomEntries& machines);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_CALIBRATE_TRIAL_H_
