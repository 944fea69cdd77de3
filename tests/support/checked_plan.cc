#include <string>

#include "catalog/base/fingerprint.h"
#include "tests/support/answer_faults.h"
#include "tests/support/checked_calls.h"

namespace fitmatrix {
namespace {

bool EvaluateAgrees(const Engine& engine, const v1::PlanServingRequest& request,
                    const v1::Evaluation& replica) {
  // The answer does not spell out a machine, or a replica's share of one.
  if (!replica.machine_id().empty()) return true;
  v1::EvaluateRequest one;
  one.set_model(request.model());
  if (request.has_custom_model())
    *one.mutable_custom_model() = request.custom_model();
  one.set_hardware(replica.hardware_id());
  one.set_quant(replica.quant());
  one.set_workload(replica.workload());
  *one.mutable_options() = replica.options();
  one.set_view(v1::VIEW_BASIC);
  const absl::StatusOr<v1::EvaluateResponse> alone = engine.Evaluate(one);
  return alone.ok() && Fingerprint(alone->evaluation().serving()) ==
                           Fingerprint(replica.serving());
}

const char* FaultInPlan(const ServingQuestion& question,
                        const v1::ServingPlan& plan) {
  constexpr double kRounding = 1.0001;
  const v1::Evaluation& replica = plan.evaluation();
  const v1::Serving& serving = replica.serving();
  if (plan.machine_count() < 1 || plan.replica_count() < plan.machine_count() ||
      plan.replica_count() > kMaxReplicas) {
    return "a plan's counts are out of range";
  }
  if (plan.cost().per_hour() == 0) return "a plan is free";
  if (!replica.has_serving() || serving.saturated() ||
      kRounding * plan.replica_count() * serving.requests_per_second() <
          question.requests_per_second()) {
    return "a plan does not bear the rate";
  }
  if (serving.ttft_p95_ms() > kRounding * question.targets.ttft_p95_ms ||
      serving.tpot_ms() > kRounding * question.targets.tpot_ms) {
    return "a plan misses a target";
  }
  return "";
}

std::string FaultInPlans(const Engine& engine,
                         const v1::PlanServingRequest& request,
                         const ServingQuestion& question,
                         const v1::PlanServingResponse& response) {
  if (response.plans_size() > question.limit) return "there are too many plans";
  if (response.plans().empty() && response.notes().empty())
    return "there is no plan, and no reason";
  for (const v1::ServingPlan& plan : response.plans()) {
    std::string fault = FaultInPlan(question, plan);
    if (!EvaluateAgrees(engine, request, plan.evaluation()))
      fault = "a plan's figures are not Evaluate's";
    if (!fault.empty()) return fault + ": " + plan.ShortDebugString();
  }
  return FaultInAnswer(response, request);
}

}  // namespace

CheckedCall CheckCall(const Engine& engine,
                      const v1::PlanServingRequest& request) {
  const absl::StatusOr<ServingQuestion> question =
      engine.OpenPlan(request, kQuickLimits);
  if (!question.ok()) {
    return {.fault = FaultInRefusal(question.status(),
                                    *v1::PlanServingRequest::descriptor()),
            .refused = true};
  }
  const absl::StatusOr<v1::PlanServingResponse> response =
      PlanServing(*question, [] { return false; });
  if (!response.ok()) return {.fault = response.status().ToString()};
  return {.fault = FaultInPlans(engine, request, *question, *response),
          .runs = !response->plans().empty()};
}

}  // namespace fitmatrix
