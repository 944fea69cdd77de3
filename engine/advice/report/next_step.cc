#include "engine/advice/report/next_step.h"

#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "catalog/base/units.h"
#include "catalog/index_of_id.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/upgrades/upgrades.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

v1::Finding Step(absl::string_view code, std::string message) {
  v1::Finding step;
  step.set_code(std::string(code));
  step.set_message(std::move(message));
  return step;
}

// Whether a setup that is fine should be changed before it is started: it is
// short of memory or of its targets, and the change gives nothing up.
bool IsWorthChangingTo(const EvaluatedCell& current,
                       const v1::Evaluation& after) {
  if (!IsGood(after.verdict()) || ServesLess(current, after)) return false;
  const v1::Workload& workload = current.workload();
  const bool short_of_targets =
      current.speed().decode_tokens_per_second() <
          workload.target_tokens_per_second() ||
      current.speed().ttft_ms() > workload.target_ttft_ms();
  return after.verdict() < current.verdict() ||
         (short_of_targets &&
          current.market().upgrade_gain() *
                  RequestMs(current, FiguresOf(after)) <=
              RequestMs(current, FiguresOf(current.evaluation)));
}

// Returns the best of the improvements that cost no money and are worth making.
const v1::Improvement* BestFreeStep(const EvaluatedCell& current,
                                    const v1::EvaluateResponse& report) {
  const auto merit = [&](const v1::Evaluation& after) {
    return std::tuple(IsGood(after.verdict()), !ServesLess(current, after),
                      after.options().concurrency(), after.score());
  };
  const v1::Improvement* best = nullptr;
  for (const v1::Improvement& each : report.improvements()) {
    const v1::Evaluation& after = each.evaluation();
    const bool helps =
        IsGood(current.verdict())
            ? IsWorthChangingTo(current, after)
            : IsUsable(after.verdict()) && after.verdict() < current.verdict();
    if (helps && !each.purchase() &&
        (best == nullptr || merit(after) > merit(best->evaluation())))
      best = &each;
  }
  return best;
}

// Returns the cheapest purchase that ends at a good verdict, or else at a
// usable one. An extrapolated speed comes after any other, and an unknown price
// last.
std::optional<v1::Finding> CheapestPurchase(const EvaluatedCell& current,
                                            const v1::EvaluateResponse& report,
                                            v1::Verdict to_beat) {
  std::optional<v1::Finding> step;
  std::tuple<bool, bool, double> least;
  const auto offer = [&](const v1::Evaluation& after, double cost,
                         absl::string_view code, std::string message) {
    const std::tuple rank(!IsGood(after.verdict()),
                          after.basis() == v1::BASIS_EXTRAPOLATED,
                          KnownOr(cost, std::numeric_limits<double>::max()));
    if (after.verdict() >= to_beat || (step && rank >= least)) return;
    step = Step(code, std::move(message));
    least = rank;
  };
  for (const v1::Improvement& each : report.improvements()) {
    if (each.purchase())
      offer(each.evaluation(), each.cost(), each.code(), each.message());
  }
  for (const v1::Upgrade& each : report.upgrades()) {
    offer(each.evaluation(), each.total_cost(), "upgrade",
          absl::StrCat(PurchaseText(current, each), ": at ",
                       each.evaluation().quant(), " it ",
                       OutcomeText(each.evaluation()), "."));
  }
  return step;
}

// "Qwen3 8B at Q4_K_M, which runs well at 42 tok/s", or nothing.
std::string OtherModelText(const EvaluatedCell& current,
                           const v1::EvaluateResponse& report) {
  const auto& models = current.catalog().models();
  for (const v1::Evaluation& other : report.more_models()) {
    if (!IsGood(other.verdict())) continue;
    return absl::StrCat(models[IndexOfId(models, other.model_id())].name(),
                        " at ", other.quant(), ", which ", OutcomeText(other));
  }
  return "";
}

v1::Finding StartStep(const EvaluatedCell& current,
                      const v1::EvaluateResponse& report) {
  if (report.commands().empty()) {
    return Step("find_file",
                absl::StrCat("Find or make a ", current.quant().id(),
                             " file of it: no command is known."));
  }
  return Step("start", absl::StrCat("Start it with the ",
                                    report.commands(0).title(), " command."));
}

v1::Finding NextStep(const EvaluatedCell& current,
                     const v1::EvaluateResponse& report) {
  const v1::Improvement* free = BestFreeStep(current, report);
  if (free != nullptr && IsGood(free->evaluation().verdict()))
    return Step(free->code(), free->message());
  if (IsGood(current.verdict())) return StartStep(current, report);
  // What is left is a choice between worse answers, money and another model.
  std::optional<v1::Finding> step = CheapestPurchase(
      current, report,
      free != nullptr ? free->evaluation().verdict() : current.verdict());
  const bool costs_money = step.has_value();
  if (free != nullptr) {
    step = Step(
        free->code(),
        free->message() +
            (step ? " A purchase would do better. " + step->message() : ""));
  }
  const std::string other_model = OtherModelText(current, report);
  if (step) {
    if (!other_model.empty()) {
      absl::StrAppend(step->mutable_message(),
                      costs_money ? " Or buy nothing, and use " : " Or use ",
                      other_model, ".");
    }
    return *step;
  }
  if (!other_model.empty())
    return Step("other_model", absl::StrCat("Use ", other_model, "."));
  if (IsUsable(current.verdict())) return StartStep(current, report);
  return Step("none", "No change is known that makes this usable as asked.");
}

}  // namespace

void WriteNextStep(const EvaluatedCell& current, v1::EvaluateResponse* report) {
  *report->mutable_next_step() = NextStep(current, *report);
}

}  // namespace fitmatrix
