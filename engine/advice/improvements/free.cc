// The improvements that cost nothing: settings, then a download.

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/improvements/proposer.h"
#include "engine/advice/improvements/settings.h"
#include "engine/advice/improvements/speedups.h"
#include "engine/advice/quant_choice.h"
#include "engine/advice/typical_host.h"
#include "engine/answer/runtime_choice.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

// The gain in speed that is worth learning another engine for, and the share of
// the score that must remain, which rules out speed got from a poor quant.
constexpr float kOtherEngineSpeedup = 1.3F;
constexpr float kTolerableScoreShare = 0.9F;

// Quants this close to the fastest are told apart by their scores.
constexpr float kAsFastShare = 0.95F;

// A model described from a file has that file's quant, and may do better.
void TryBestQuant(Proposer& proposer, int best) {
  const EvaluatedCell& current = proposer.current;
  if (best == current.cell.quant) return;
  proposer.AddIfBetter(
      "other_quant", WithQuant(current.cell, best),
      absl::StrCat(
          "Use ", current.catalog().quants(best).id(),
          current.model().has_weights_file() ? "" : ", the recommended quant"));
}

// Either alone may leave the model short of memory, where both together do not.
void TryQuantAndCache(Proposer& proposer) {
  const EvaluatedCell& current = proposer.current;
  const auto is_good = [](const v1::Improvement& listed) {
    return IsGood(listed.evaluation().verdict()) &&
           OnDevice(listed.evaluation().fit());
  };
  if (current.verdict() <= v1::VERDICT_TIGHT ||
      std::ranges::any_of(proposer.listed(), is_good))
    return;
  for (const Cell& smaller : proposer.WithSmallerCaches(proposer.placed)) {
    const std::optional<QuantPick> pick =
        BestRunningQuant(current.estimator, smaller, Quants::kSound);
    if (!pick) continue;
    const Cell cell = WithQuant(smaller, pick->quant);
    if (OnDevice(pick->figures.fit) &&
        IsGood(proposer.VerdictAt(cell, pick->figures))) {
      proposer.AddIfBetter(
          "quant_and_cache", cell,
          absl::StrCat("Use ", current.catalog().quants(cell.quant).id(),
                       " with the KV cache type ",
                       current.catalog().cache_types(cell.cache_type).id()));
    }
    // Only the mildest that works: a smaller one costs quality twice over.
    return;
  }
}

// Another engine often needs another quant. It is proposed only if it beats
// `bar`, the smaller change: on score, or on speed by enough to pay for a
// harder set-up, as serving engines do under load.
void TryRuntimes(Proposer& proposer, const Figures& bar) {
  const EvaluatedCell& current = proposer.current;
  const auto beats_bar = [&](const Figures& after) {
    return after.score >= bar.score + kNoticeableScoreGain ||
           (after.score >= kTolerableScoreShare * bar.score &&
            after.decode_tokens_per_second >=
                kOtherEngineSpeedup * bar.decode_tokens_per_second);
  };
  std::optional<Cell> best;
  float best_score = 0;
  const auto& runtimes = current.catalog().runtimes();
  for (int i = 0; i < runtimes.size(); ++i) {
    if (!runtimes[i].engines().empty() ||
        runtimes[i].id() == current.options().runtime() ||
        (current.runs() && &runtimes[i] == current.FindEngine())) {
      continue;
    }
    Cell cell = proposer.placed;
    cell.runtime = i;
    const std::optional<QuantPick> pick =
        BestRunningQuant(current.estimator, cell);
    if (!pick || pick->figures.score <= best_score || !beats_bar(pick->figures))
      continue;
    cell = WithQuant(cell, pick->quant);
    // A setup that runs is not given up for one with no known file.
    if (Runs(bar.fit) && !proposer.Evaluate(cell).published_file_known())
      continue;
    best = cell;
    best_score = pick->figures.score;
  }
  if (!best) return;
  proposer.AddIfBetter(
      "other_runtime", *best,
      absl::StrCat("Use ", runtimes[*best->runtime].name(), " with ",
                   current.catalog().quants(best->quant).id()));
}

// The recommended quant balances speed against quality. This is the fastest
// sound one, for someone who would otherwise pay for speed.
void TryFasterQuant(Proposer& proposer, const Figures& bar) {
  const EvaluatedCell& current = proposer.current;
  if (!WantsFasterDecode(current)) return;
  Cell cell = proposer.placed;
  cell.runtime.reset();
  cell.file_gib = 0;
  std::vector<QuantPick> picks;
  float fastest = 0;
  for (cell.quant = 0; cell.quant < current.catalog().quants_size();
       ++cell.quant) {
    if (cell.quant == current.cell.quant ||
        !cell.model->quants[cell.quant].published ||
        HurtsQuality(current.catalog(), cell) ||
        current.estimator.PlainlyFails(cell))
      continue;
    const Figures after = proposer.Estimate(cell);
    if (!IsGood(proposer.VerdictAt(cell, after)) ||
        after.score < kTolerableScoreShare * bar.score ||
        NeedsUnstatedHost(current.catalog(), cell, after) ||
        !HasPublishedFile(
            proposer.catalog(), cell,
            &ChooseRuntime(proposer.catalog(), cell).runtime->stack))
      continue;
    picks.push_back({cell.quant, after});
    fastest = std::max(fastest, after.decode_tokens_per_second);
  }
  std::erase_if(picks, [&](const QuantPick& pick) {
    return pick.figures.decode_tokens_per_second < kAsFastShare * fastest;
  });
  if (picks.empty()) return;
  const QuantPick best = std::ranges::max(
      picks, {}, [](const QuantPick& pick) { return pick.figures.score; });
  const double rate = best.figures.decode_tokens_per_second;
  const auto as_fast = [&](const v1::Improvement& listed) {
    return IsGood(listed.evaluation().verdict()) &&
           listed.evaluation().speed().decode_tokens_per_second() >=
               kAsFastShare * rate;
  };
  if (rate < current.market().upgrade_gain() *
                 proposer.before.decode_tokens_per_second ||
      std::ranges::any_of(proposer.listed(), as_fast))
    return;
  cell.quant = best.quant;
  proposer.Add("faster_quant", cell,
               "For speed, use " + current.catalog().quants(best.quant).id());
}

}  // namespace

Improvements FindFreeImprovements(const EvaluatedCell& current) {
  Improvements found;
  Proposer proposer(current, &found);
  TrySettings(proposer);
  TryMicroBatch(proposer);
  Figures bar = proposer.before;
  if (const std::optional<QuantPick> best =
          BestRunningQuant(current.estimator, current.cell)) {
    TryBestQuant(proposer, best->quant);
    if (best->figures.score > bar.score) bar = best->figures;
  }
  TryQuantAndCache(proposer);
  TryRuntimes(proposer, bar);
  TryFasterQuant(proposer, bar);
  TrySpeculation(proposer);
  return found;
}

}  // namespace fitmatrix
