#include "engine/advice/improvements/proposer.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/advice/cell_changes.h"
#include "engine/answer/verdict.h"
#include "engine/request/options.h"

namespace fitmatrix {
namespace {

constexpr float kNoticeableSpeedup = 1.1F;

// Compares the speeds that change, and the scores.
std::string ComparisonText(const EvaluatedCell& current,
                           const v1::Evaluation& after) {
  if (!current.runs())
    return absl::StrCat(". It scores ", static_cast<int>(after.score()), ".");
  const double ttft_ms = current.speed().ttft_ms();
  const double ttft_ratio = ttft_ms / after.speed().ttft_ms();
  const double gain = current.market().upgrade_gain();
  return absl::StrCat(
      " (now ", RateText(current.speed().decode_tokens_per_second()), "). It ",
      ttft_ratio >= gain || ttft_ratio * gain <= 1
          ? absl::StrCat("starts after ", DurationText(after.speed().ttft_ms()),
                         " (now ", DurationText(ttft_ms), ") and ")
          : "",
      "scores ", static_cast<int>(after.score()), " (now ",
      static_cast<int>(current.evaluation.score()), ").");
}

}  // namespace

Proposer::Proposer(const EvaluatedCell& evaluated, Improvements* out)
    : current(evaluated),
      before(FiguresOf(evaluated.evaluation)),
      placed(WithAutomaticPlacement(evaluated.cell)),
      out_(out) {}

v1::Evaluation Proposer::Evaluate(const Cell& cell) const {
  v1::Evaluation evaluation;
  current.estimator.Evaluate(cell, &evaluation);
  return evaluation;
}

v1::Verdict Proposer::VerdictAt(const Cell& cell,
                                const Figures& figures) const {
  return VerdictOf(current.catalog(), cell, figures);
}

bool Proposer::Improves(const Cell& cell, const Figures& after) const {
  const v1::Verdict from = VerdictAt(current.cell, before);
  const v1::Verdict to = VerdictAt(cell, after);
  if (!Runs(after.fit) || (IsUsable(from) && !IsUsable(to))) return false;
  const float speed = after.decode_tokens_per_second;
  return (IsGood(to) && !IsGood(from)) ||
         after.score >= before.score + kNoticeableScoreGain ||
         speed >= kNoticeableSpeedup * before.decode_tokens_per_second ||
         (FitsBetter(after.fit, before.fit) &&
          speed >= kTolerableSlowdown * before.decode_tokens_per_second);
}

std::optional<Cell> Proposer::Choose(absl::Span<const Cell> cells) const {
  std::optional<Cell> best;
  v1::Fit best_fit = v1::FIT_UNSUPPORTED;
  for (const Cell& cell : cells) {
    const Figures after = Estimate(cell);
    if (Improves(cell, after) && FitsBetter(after.fit, best_fit)) {
      best = cell;
      best_fit = after.fit;
    }
  }
  return best;
}

v1::Improvement& Proposer::Add(const char* code, const Cell& cell,
                               absl::string_view action) {
  v1::Improvement& improvement = *out_->Add();
  current.estimator.Evaluate(cell, improvement.mutable_evaluation());
  const EvaluatedCell after = {current.estimator, cell,
                               improvement.evaluation()};
  const bool names_runtime =
      after.options().runtime() != current.options().runtime() &&
      !absl::StrContains(action, after.RuntimeName());
  improvement.set_code(code);
  improvement.set_message(absl::StrCat(
      action, names_runtime ? absl::StrCat(", on ", after.RuntimeName()) : "",
      ": it ", OutcomeText(after.evaluation),
      ComparisonText(current, after.evaluation)));
  for (std::string& field : ChangedFields(catalog(), current.cell, cell))
    improvement.add_changed_fields(std::move(field));
  return improvement;
}

bool Proposer::AddIfBetter(const char* code, const Cell& cell,
                           absl::string_view action) {
  if (!Improves(cell, Estimate(cell))) return false;
  Add(code, cell, action);
  return true;
}

std::string Proposer::AndQuantText(const Cell& cell) const {
  return cell.quant == current.cell.quant
             ? ""
             : " and use " + current.catalog().quants(cell.quant).id();
}

}  // namespace fitmatrix
