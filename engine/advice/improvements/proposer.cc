#include "engine/advice/improvements/proposer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/format.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/typical_host.h"
#include "engine/answer/verdict.h"
#include "engine/request/options.h"

namespace fitmatrix {
namespace {

constexpr float kNoticeableSpeedup = 1.1F;

// The score, and the present figures to compare with.
std::string ComparisonText(const EvaluatedCell& current,
                           const v1::Evaluation& after) {
  const int score = static_cast<int>(after.score());
  if (!current.runs() || current.verdict() == v1::VERDICT_SATURATED)
    return absl::StrCat(". It scores ", score, ".");
  const double ttft_ms = current.speed().ttft_ms();
  const double ratio = ttft_ms / after.speed().ttft_ms();
  const bool ttft_changes =
      std::max(ratio, 1 / ratio) >= current.market().upgrade_gain();
  return absl::StrCat(
      ". It ",
      ttft_changes
          ? absl::StrCat("starts after ", DurationText(after.speed().ttft_ms()),
                         " and ")
          : "",
      "scores ", score,
      " (now: ", RateText(current.speed().decode_tokens_per_second()), ", ",
      ttft_changes ? DurationText(ttft_ms) + ", " : "",
      static_cast<int>(current.evaluation.score()), ").");
}

// Less context may not hold the workload's request.
std::string ShrunkRequestText(const EvaluatedCell& current,
                              const v1::Options& after) {
  const v1::Options& before = current.options();
  if (after.cached_tokens() >= before.cached_tokens() &&
      after.prompt_tokens() >= before.prompt_tokens() &&
      after.output_tokens() >= before.output_tokens())
    return "";
  return absl::StrCat(" A request then has room for ",
                      CountText(after.cached_tokens()), " cached tokens, ",
                      CountText(after.prompt_tokens()), " of prompt and ",
                      CountText(after.output_tokens()), " of output.");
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
  if (!Runs(after.fit) || to == v1::VERDICT_SATURATED ||
      (IsUsable(from) && !IsUsable(to)))
    return false;
  const float speed = after.decode_tokens_per_second;
  // A better fit is no comfort to what stays too slow.
  if (!IsUsable(to))
    return speed >=
           current.market().upgrade_gain() * before.decode_tokens_per_second;
  return !IsUsable(from) || (IsGood(to) && !IsGood(from)) ||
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
      ComparisonText(current, after.evaluation),
      ShrunkRequestText(current, after.options())));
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

bool Proposer::OutgrowsHost(const Cell& cell, const Figures& after) const {
  return NeedsUnstatedHost(current.catalog(), cell, after) &&
         !NeedsUnstatedHost(current.catalog(), current.cell, before);
}

std::string Proposer::AndUseText(const Cell& cell) const {
  std::vector<std::string> others;
  if (cell.quant != current.cell.quant)
    others.push_back(current.catalog().quants(cell.quant).id());
  if (cell.cache_type != current.cell.cache_type) {
    others.push_back(
        absl::StrCat("the KV cache type ",
                     current.catalog().cache_types(cell.cache_type).id()));
  }
  return others.empty() ? "" : " and use " + absl::StrJoin(others, " with ");
}

std::vector<Cell> Proposer::WithSmallerCaches(const Cell& cell) const {
  const auto& types = current.catalog().cache_types();
  const auto bits = [&](const Cell& of) {
    return types[of.cache_type].bits_per_element();
  };
  std::vector<Cell> cells;
  for (int type = 0; type < types.size(); ++type) {
    Cell smaller = cell;
    smaller.cache_type = type;
    if (bits(smaller) < bits(cell)) cells.push_back(smaller);
  }
  std::sort(cells.begin(), cells.end(), [&](const Cell& a, const Cell& b) {
    return std::pair(bits(b), a.cache_type) < std::pair(bits(a), b.cache_type);
  });
  return cells;
}

}  // namespace fitmatrix
