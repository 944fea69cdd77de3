#include "engine/engine.h"

#include <memory>
#include <utility>

#include "catalog/base/status.h"
#include "engine/advice/report/report.h"
#include "engine/advice/report/rule_of_thumb.h"
#include "engine/answer/estimator.h"
#include "engine/answer/explanation.h"
#include "engine/named_settings.h"
#include "engine/request/custom_entries.h"
#include "engine/request/resolve.h"
#include "engine/sweep/engine_version.h"

namespace fitmatrix {
namespace {

// Clear() would free the evaluation, which is quicker to overwrite.
void ClearAllButEvaluation(v1::EvaluateResponse* response) {
  v1::Evaluation* const evaluation =
      response->unsafe_arena_release_evaluation();
  response->Clear();
  response->unsafe_arena_set_allocated_evaluation(evaluation);
}

}  // namespace

std::shared_ptr<const Engine> Engine::Create(
    std::shared_ptr<const Catalog> catalog) {
  return std::shared_ptr<const Engine>(
      new Engine(Estimator::Create(std::move(catalog))));
}

Engine::Engine(std::shared_ptr<const Estimator> estimator)
    : estimator_(std::move(estimator)) {}

const Catalog& Engine::catalog() const {
  return estimator_->catalog().source();
}

absl::StatusOr<v1::EvaluateResponse> Engine::Evaluate(
    const v1::EvaluateRequest& request) const {
  v1::EvaluateResponse response;
  RETURN_IF_ERROR(Evaluate(request, &response));
  return response;
}

absl::Status Engine::Evaluate(const v1::EvaluateRequest& request,
                              v1::EvaluateResponse* response) const {
  RETURN_IF_ERROR(CheckSections(request));
  CustomEntries custom;
  ASSIGN_OR_RETURN(Cell cell,
                   ResolveCell(estimator_->catalog(), request, &custom));
  ClearAllButEvaluation(response);
  SettleQuantAndRuntime(*estimator_, request, &cell,
                        response->mutable_assumptions());
  RETURN_IF_ERROR(CheckFileSize(catalog().contents(), cell));
  NoteUnusedNames(*estimator_, request, cell, response->mutable_assumptions());
  estimator_->Evaluate(cell, response->mutable_evaluation());
  WriteReport(*estimator_, cell, request, response);
  if (request.explain() && Runs(response->evaluation().fit()))
    *response->mutable_explanation() = Explain(estimator_->catalog(), cell);
  if (request.include_rule_of_thumb())
    WriteRuleOfThumb(catalog().contents(), cell, response);
  response->set_catalog_version(catalog().version());
  response->set_engine_version(EngineVersion());
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<MatrixStream>> Engine::OpenMatrix(
    const v1::EvaluateMatrixRequest& request,
    const MatrixLimits& limits) const {
  return MatrixStream::Open(estimator_, request, limits);
}

absl::StatusOr<ServingQuestion> Engine::OpenPlan(
    const v1::PlanServingRequest& request, const MatrixLimits& limits) const {
  return ServingQuestion::Create(estimator_, request, limits);
}

}  // namespace fitmatrix
