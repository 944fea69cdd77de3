// The improvements that cost no money, but give something up.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/improvements/proposer.h"
#include "engine/advice/quant_choice.h"
#include "engine/advice/typical_host.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

// Less than this holds little more than a system prompt and one answer.
constexpr int32_t kLeastUsefulContextTokens = 4096;
constexpr int32_t kContextStepTokens = 1024;

// The present quant may have been forced by the load that is now to shrink. So
// these are the setups worth trying, the best first: the present one if its
// quant is sound; the best sound quant for `lightest`, without and then with
// the mildest smaller cache; and the present one.
std::vector<Cell> SetupsToLighten(const Proposer& proposer,
                                  const Cell& lightest) {
  const Cell& own = proposer.placed;
  if (IsGood(proposer.current.verdict())) return {own};
  const bool hurts = HurtsQuality(proposer.current.catalog(), own);
  std::vector<Cell> cells;
  if (!hurts) cells.push_back(own);
  const auto add_best_for = [&](const Cell& light) {
    const std::optional<QuantPick> pick =
        BestRunningQuant(proposer.current.estimator, light, Quants::kSound);
    if (!pick) return false;
    cells.push_back(WithQuant(own, pick->quant));
    cells.back().cache_type = light.cache_type;
    return true;
  };
  add_best_for(lightest);
  for (const Cell& light : proposer.WithSmallerCaches(lightest)) {
    if (add_best_for(light)) break;
  }
  if (hurts) cells.push_back(own);
  return cells;
}

// Giving something up is worth it only for a result that can be used.
bool AddIfUsable(Proposer& proposer, const char* code, const Cell& cell,
                 absl::string_view action) {
  return IsUsable(proposer.VerdictAt(cell, proposer.Estimate(cell))) &&
         proposer.AddIfBetter(code, cell,
                              absl::StrCat(action, proposer.AndUseText(cell)));
}

void TryBetterQuant(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  if (current.verdict() != v1::VERDICT_LOW_QUALITY) return;
  const std::optional<QuantPick> pick =
      BestRunningQuant(current.estimator, proposer.placed, Quants::kSound);
  if (!pick) return;
  const Cell cell = WithQuant(proposer.placed, pick->quant);
  const std::string& id = current.catalog().quants(pick->quant).id();
  if (NeedsUnstatedHost(current.catalog(), cell, pick->figures) ||
      std::ranges::any_of(proposer.listed(), [&](const auto& listed) {
        return listed.evaluation().quant() == id;
      }))
    return;
  proposer.AddIfBetter("better_quant", cell, "For better answers, use " + id);
}

void TryLessContext(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  const auto action = [](int32_t tokens) {
    return absl::StrCat("Lower the context to ", CountText(tokens), " tokens");
  };
  if (current.evaluation.reason().code() == v1::REASON_CODE_CONTEXT_LIMIT) {
    const int32_t limit = current.model().max_context_tokens();
    Cell cell = WithContext(proposer.placed, limit);
    if (!IsUsable(proposer.VerdictAt(cell, proposer.Estimate(cell))))
      cell = WithQuant(cell, BestQuant(current.estimator, cell));
    proposer.AddIfBetter("less_context", cell,
                         action(limit) + proposer.AndUseText(cell));
    return;
  }
  if (current.options().context_tokens() <= kLeastUsefulContextTokens) return;
  for (const Cell& cell : SetupsToLighten(
           proposer, WithContext(proposer.placed, kLeastUsefulContextTokens))) {
    const int32_t tokens = proposer.Evaluate(cell).safe_context_tokens() /
                           kContextStepTokens * kContextStepTokens;
    if (tokens >= kLeastUsefulContextTokens &&
        tokens < current.options().context_tokens() &&
        AddIfUsable(proposer, "less_context", WithContext(cell, tokens),
                    action(tokens)))
      return;
  }
}

void TryFewerUsers(Proposer& proposer) {
  const int32_t asked_count = proposer.placed.options.concurrency();
  // Turning requests away is no improvement to a service.
  if (asked_count == 1 || proposer.placed.options.has_traffic()) return;
  const auto for_users = [](Cell cell, int32_t count) {
    cell.options.set_concurrency(count);
    return cell;
  };
  for (const Cell& cell :
       SetupsToLighten(proposer, for_users(proposer.placed, 1))) {
    // The most that are served as well as one is, speed aside.
    const v1::Fit fit = proposer.Estimate(for_users(cell, 1)).fit;
    const auto counts = std::views::iota(1, asked_count);
    const auto count = static_cast<int32_t>(
        std::ranges::partition_point(
            counts,
            [&](int32_t users) {
              const Figures after = proposer.Estimate(for_users(cell, users));
              return !FitsBetter(fit, after.fit) &&
                     IsUsable(proposer.VerdictAt(cell, after));
            }) -
        counts.begin());
    if (count > 0 &&
        AddIfUsable(
            proposer, "fewer_users", for_users(cell, count),
            absl::StrCat("Serve ", PluralText(count, "user"), " at once")))
      return;
  }
}

}  // namespace

void AddConcessions(const EvaluatedCell& current, Improvements* out) {
  if (current.verdict() == v1::VERDICT_RUNS_WELL) return;
  Proposer proposer(current, out);
  TryBetterQuant(proposer);
  TryLessContext(proposer);
  TryFewerUsers(proposer);
}

}  // namespace fitmatrix
