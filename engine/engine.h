// Answers the service's requests from one catalog. It knows nothing of gRPC,
// files or clocks, so every way in gives the same answers and the same errors.
//
//   auto engine = Engine::Create(catalog);
//   ASSIGN_OR_RETURN(v1::EvaluateResponse report, engine->Evaluate(request));

#ifndef FITMATRIX_ENGINE_ENGINE_H_
#define FITMATRIX_ENGINE_ENGINE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "catalog/catalog.h"
#include "engine/serving/planner/planner.h"
#include "engine/sweep/stream.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Immutable, and safe to share between threads.
class Engine {
 public:
  static std::shared_ptr<const Engine> Create(
      std::shared_ptr<const Catalog> catalog);

  const Catalog& catalog() const;

  // Runs on the calling thread, usually in under a millisecond.
  absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request) const;

  // The same into `response`, whose allocations it reuses. After an error that
  // holds nothing of use.
  absl::Status Evaluate(const v1::EvaluateRequest& request,
                        v1::EvaluateResponse* response) const;

  // Validates `request` and returns its stream, having swept nothing yet. The
  // stream keeps the catalog alive, and needs neither this engine nor
  // `request`.
  absl::StatusOr<std::unique_ptr<MatrixStream>> OpenMatrix(
      const v1::EvaluateMatrixRequest& request,
      const MatrixLimits& limits = {}) const;

  // Validates `request`, and returns what PlanServing() then searches. It keeps
  // the catalog alive, and needs neither this engine nor `request`.
  absl::StatusOr<ServingQuestion> OpenPlan(
      const v1::PlanServingRequest& request,
      const MatrixLimits& limits = {}) const;

 private:
  explicit Engine(std::shared_ptr<const Estimator> estimator);

  std::shared_ptr<const Estimator> estimator_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ENGINE_H_
