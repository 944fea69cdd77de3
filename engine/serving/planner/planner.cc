#include "engine/serving/planner/planner.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/advice/findings.h"
#include "engine/answer/verdict.h"
#include "engine/request/token_counts.h"
#include "engine/serving/planner/plan_writer.h"
#include "engine/serving/planner/search.h"
#include "engine/sweep/engine_version.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

// The nearest miss may be this much slower than the best that was possible,
// which keeps its replicas to a number worth showing.
constexpr double kNearestMissSlack = 1.1;

// Leaves out the machines that cannot be priced, with a note if the caller
// named them.
std::vector<Supply> ListSupplies(const ServingQuestion& question,
                                 std::vector<CustomEntries>& shares,
                                 Findings* notes) {
  v1::Buyer hourly = question.prototype.buyer->terms;
  hourly.set_hourly(true);
  std::vector<Supply> supplies(question.machines.size());
  shares.resize(supplies.size());
  ParallelFor(std::ssize(supplies), [&](int64_t i) {
    Supply& supply = supplies[i];
    supply.machine = question.machines[i];
    supply.sizes = ReplicaSizesOf(question, *supply.machine, shares[i]);
    supply.doubted =
        !supply.sizes.empty() &&
        supply.sizes.front().packings.front().cost.For(hourly).doubted;
  });
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> left_out;
  const size_t count = std::erase_if(supplies, [&](const Supply& supply) {
    if (supply.sizes.empty() && left_out.size() < kMostNamed)
      left_out.push_back(supply.machine->name());
    return supply.sizes.empty() || (supply.doubted && !question.names_machines);
  });
  if (question.names_machines && count > 0) {
    AddFinding(
        "left_out",
        absl::StrCat("Left out, for want of a price in ", hourly.currency(),
                     question.prototype.options.device_count() > 1
                         ? " or of the devices for a replica: "
                         : ": ",
                     absl::StrJoin(left_out, ", "),
                     count > kMostNamed
                         ? absl::StrCat(" and ", count - kMostNamed, " more")
                         : "",
                     ". A machine can state its own price or price_per_hour."),
        notes);
  }
  return supplies;
}

// Returns the reason for which most of the machines are refused, in the words
// for the first of them. The very first may have a reason all its own.
std::string CommonestRefusal(const ServingQuestion& question,
                             const std::vector<Supply>& supplies) {
  if (question.quants.empty() || question.runtimes.empty())
    return "The runtimes load no quant of this model.";
  Cell cell = question.prototype;
  cell.quant = question.quants.front();
  cell.runtime = question.runtimes.front();
  struct Tally {
    int count = 0;
    std::string text;
  };
  std::map<v1::ReasonCode, Tally> tallies;
  v1::Evaluation evaluation;
  for (const Supply& supply : supplies) {
    const ReplicaSize& size = supply.sizes.front();
    cell.MoveTo(*size.machine, size.device_count);
    question.estimator->Evaluate(cell, &evaluation);
    Tally& tally = tallies[evaluation.reason().code()];
    if (tally.count++ > 0) continue;
    tally.text = absl::StrCat("On ", supply.machine->name(),
                              ", for one: ", ReasonText(evaluation.reason()));
  }
  return std::ranges::max_element(
             tallies, {}, [](const auto& entry) { return entry.second.count; })
      ->second.text;
}

const char* RuntimesHint(const ServingQuestion& question) {
  for (const int runtime : question.runtimes) {
    if (!question.catalog().contents().runtimes(runtime).rules().has_server())
      return "";
  }
  return " For a GGUF or MLX file, a Mac or a CPU, name llama.cpp or mlx in "
         "runtimes.";
}

void ExplainTargets(const LatencyTargets& targets, const LightLoad& load,
                    Findings* notes) {
  const bool decode_fails = load.best.tpot_ms > targets.tpot_ms;
  const bool ttft_fails = load.best.ttft_p95_ms > targets.ttft_p95_ms;
  if (decode_fails) {
    AddFinding("decode_target_missed",
               absl::StrCat("Nothing reaches min_decode_tokens_per_second of ",
                            FigureText(1000 / targets.tpot_ms),
                            ". The fastest, under the lightest load, gives ",
                            RateText(1000 / load.best.tpot_ms), "."),
               notes);
  }
  if (ttft_fails) {
    AddFinding("ttft_target_missed",
               absl::StrCat("Nothing keeps to max_ttft_p95_ms of ",
                            FigureText(targets.ttft_p95_ms),
                            ". The quickest, under the lightest load, takes ",
                            DurationText(load.best.ttft_p95_ms), "."),
               notes);
  }
  if (!decode_fails && !ttft_fails)
    AddFinding("targets_conflict",
               "Each target can be met, but no setup meets both.", notes);
}

absl::Status ExplainNoPlan(const ServingQuestion& question,
                           const std::vector<Supply>& supplies,
                           absl::FunctionRef<bool()> cancelled,
                           v1::PlanServingResponse& response) {
  Findings* notes = response.mutable_notes();
  if (supplies.empty()) {
    AddFinding("no_priced_hardware",
               "There is nothing with a price to search. The catalog's prices "
               "are in USD, and are not converted.",
               notes);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const LightLoad load,
                   FindLightLoad(question, supplies, cancelled));
  if (load.best_fit == v1::FIT_UNSUPPORTED) {
    AddFinding("unsupported",
               "No setup that was tried is supported. " +
                   CommonestRefusal(question, supplies) +
                   RuntimesHint(question),
               notes);
  } else if (!OnDevice(load.best_fit)) {
    AddFinding(
        "too_large",
        "No replica that was tried holds the model and one whole context. Try "
        "a smaller quant or context_tokens, or more devices.",
        notes);
  } else if (!load.keeps_up) {
    AddFinding("rate_too_high",
               absl::StrCat("No setup bears that rate with the limit of ",
                            PluralText(kMaxReplicas, "replica"), "."),
               notes);
  } else {
    ExplainTargets(question.targets, load, notes);
    const LatencyTargets relaxed = {
        .ttft_p95_ms = std::max(question.targets.ttft_p95_ms,
                                kNearestMissSlack * load.nearest.ttft_p95_ms),
        .tpot_ms = std::max(question.targets.tpot_ms,
                            kNearestMissSlack * load.nearest.tpot_ms)};
    ASSIGN_OR_RETURN(const std::vector<FoundPlan> near,
                     FindPlans(question, supplies, relaxed, 1, cancelled));
    for (const FoundPlan& plan : near) {
      v1::ServingPlan& miss = *response.mutable_nearest_miss();
      WriteServingPlan(question, plan, &miss);
      AddFinding("nearest_miss",
                 absl::StrCat(
                     "The nearest miss is ",
                     PluralText(miss.machine_count(), "machine"), " of ",
                     miss.machine_name(), ", for ",
                     MoneyText(miss.cost().per_hour(), miss.cost().currency()),
                     " an hour: ", RateText(1 / plan.state.tpot_s),
                     ", and a first token within ",
                     DurationText(1000 * plan.state.ttft_p95_s), "."),
                 notes);
    }
  }
  return absl::OkStatus();
}

void NotePlanAssumptions(const ServingQuestion& question, Findings* notes) {
  const Cell& cell = question.prototype;
  const v1::Workload& workload =
      question.catalog().contents().workloads(cell.workload);
  const TokenCounts tokens = ResolveTokenCounts(
      cell.options, workload, cell.model->entry->max_context_tokens());
  if (cell.options.prompt_tokens() == 0 || cell.options.output_tokens() == 0 ||
      cell.options.context_tokens() == 0) {
    AddFinding(
        "default_tokens",
        absl::StrCat("Token counts that were not given follow the ",
                     workload.name(), " workload: a request has ",
                     CountText(tokens.cached), " cached, ",
                     CountText(tokens.prompt), " of prompt and ",
                     CountText(tokens.output), " of output, in a context of ",
                     CountText(tokens.context), "."),
        notes);
  }
  const v1::Market& market = question.catalog().contents().market();
  AddFinding("costs",
             absl::StrCat("A purchase is spread over ",
                          KnownOr(cell.buyer->terms.ownership_months(),
                                  market.ownership_months()),
                          " months, with the devices' power but no cooling, "
                          "space, network or staff. The catalog's rents are "
                          "list prices, which specialist clouds undercut."),
             notes);
  AddFinding("no_spare",
             "Plans have no margin for peaks, failures or the estimate's "
             "error. Ask for the peak rate, and add a spare.",
             notes);
}

}  // namespace

absl::StatusOr<v1::PlanServingResponse> PlanServing(
    const ServingQuestion& question, absl::FunctionRef<bool()> cancelled) {
  v1::PlanServingResponse response;
  response.set_catalog_version(question.catalog().source().version());
  response.set_engine_version(EngineVersion());
  std::vector<CustomEntries> shares;
  const std::vector<Supply> supplies =
      ListSupplies(question, shares, response.mutable_notes());
  ASSIGN_OR_RETURN(const std::vector<FoundPlan> plans,
                   FindPlans(question, supplies, question.targets,
                             question.limit, cancelled));
  for (const FoundPlan& plan : plans)
    WriteServingPlan(question, plan, response.add_plans());
  if (plans.empty())
    RETURN_IF_ERROR(ExplainNoPlan(question, supplies, cancelled, response));
  response.mutable_notes()->MergeFrom(question.notes);
  if (!plans.empty() || response.has_nearest_miss())
    NotePlanAssumptions(question, response.mutable_notes());
  return response;
}

}  // namespace fitmatrix
