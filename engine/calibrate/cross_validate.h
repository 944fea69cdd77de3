// Predicts each measurement with constants that were fitted without it.

#ifndef FITMATRIX_ENGINE_CALIBRATE_CROSS_VALIDATE_H_
#define FITMATRIX_ENGINE_CALIBRATE_CROSS_VALIDATE_H_

#include <vector>

#include "absl/types/span.h"
#include "engine/answer/estimator.h"
#include "engine/calibrate/trial.h"
#include "engine/estimate/uncertainty.h"
#include "fitmatrix/v1/calibration.pb.h"

namespace fitmatrix {

// Values are 0 where the engine says that the model does not run.
struct Prediction {
  const Trial* trial = nullptr;
  double value = 0;
  double rough_model_value = 0;     // From its size alone.
  double rough_hardware_value = 0;  // From memory and bandwidth.
  // With its model left out in place of its device; 0 unless that device was
  // still measured.
  double unseen_model_value = 0;
  SpeedEvidence evidence;
  double spread = 1;  // Of the range that it would be given.
};

// Leaves whole devices out, a tenth at a time. The offloaded rows leave whole
// models out instead, since the controlled ones all come from one laptop, and
// runs under traffic whole pairs of a model and a device.
std::vector<Prediction> CrossValidate(const Estimator& estimator,
                                      absl::Span<const Trial> trials);

// Predicts with the catalog's own constants, as Evaluate does.
std::vector<Prediction> PredictAsShipped(const Estimator& estimator,
                                         absl::Span<const Trial> trials);

// Returns profiles fitted to all of `trials`, with cross-validated spreads.
v1::Calibration Calibrate(const Estimator& estimator,
                          absl::Span<const Trial> trials);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_CALIBRATE_CROSS_VALIDATE_H_
