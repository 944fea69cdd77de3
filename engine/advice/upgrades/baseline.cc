#include "engine/advice/upgrades/baseline.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "catalog/index_of_id.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/device_subset.h"
#include "engine/advice/quant_choice.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

// Returns the quant to judge a device at where `cell`'s own cannot work: the
// best one of its width that the usual quant's runtimes load. Like is then
// compared with like, and no device looks fast merely through fewer bits.
int PortableTwin(const Estimator& estimator, const Cell& cell) {
  const int usual = UsualQuant(estimator, cell);
  const auto& quants = estimator.catalog().contents().quants();
  const auto portable = [&](int quant) {
    const auto& usual_runtimes = quants[usual].default_runtimes();
    return IsOffered(WithQuant(cell, quant)) &&
           absl::c_find_first_of(usual_runtimes,
                                 quants[quant].default_runtimes()) !=
               usual_runtimes.end();
  };
  if (portable(cell.quant)) return cell.quant;
  const int bits = quants[cell.quant].nominal_bits();
  if (bits <= quants[usual].nominal_bits()) return usual;
  for (int quant = 0; quant < quants.size(); ++quant) {
    if (quants[quant].nominal_bits() == bits && !quants[quant].minor() &&
        portable(quant))
      return quant;
  }
  return usual;
}

}  // namespace

Baseline::Baseline(const EvaluatedCell& current, const Improvements& free,
                   CustomEntries& machines)
    : current_(current) {
  ChooseCell(machines);
  Count(FiguresOf(evaluation));

  // A device that makes room for a sound quant need not outrun a worse one, but
  // it must leave the user better off.
  const Figures present = FiguresOf(current.evaluation);
  if (HurtsQuality(current.catalog(), current.cell) &&
      !OnDevice(evaluation.fit())) {
    score_to_beat_ = present.score;
  } else if (current.verdict() != v1::VERDICT_SATURATED) {
    rate_to_beat_ = std::max(rate_to_beat_, present.decode_tokens_per_second);
  }
  works = IsUsable(current.verdict()) || IsUsable(evaluation.verdict());

  // Someone who asks for a quant that cannot be used here wants hardware for
  // it, and not fewer bits.
  const auto& quants = current.catalog().quants();
  const int least_bits =
      IsUsable(evaluation.verdict()) ? 0 : quants[cell.quant].nominal_bits();
  for (const v1::Improvement& improvement : free) {
    const v1::Evaluation& after = improvement.evaluation();
    const int quant = IndexOfId(quants, after.quant());
    if (quants[quant].nominal_bits() >= least_bits &&
        !HurtsQuality(current.catalog(), WithQuant(cell, quant)))
      Count(FiguresOf(after));
  }
  free_fix = !OnDevice(present.fit) && evaluation.fit() == v1::FIT_RUNS_WELL &&
             !evaluation.serving().saturated();

  owned_gib_ = cell.machine->Total(&v1::Hardware::memory_gib,
                                   cell.options.device_count());
  least_gib = owned_gib_;
  if (!current.HasDedicatedMemory() && !meets_targets) {
    const double needed_gib = evaluation.memory().required_gib();
    least_gib = std::min(
        owned_gib_,
        needed_gib + std::min(needed_gib, current.market().spare_memory_gib()));
  }
}

void Baseline::ChooseCell(CustomEntries& machines) {
  const Estimator& estimator = current_.estimator;
  preferred =
      WithAutomaticPlacement(WithQuantToBuyFor(estimator, current_.cell));
  preferred.backend.reset();
  preferred.options.clear_parallel();
  portable = WithQuant(preferred, PortableTwin(estimator, preferred));

  const auto is_supported = [&](const Cell& trial) {
    cell = trial;
    estimator.Evaluate(cell, &evaluation);
    return evaluation.fit() != v1::FIT_UNSUPPORTED;
  };
  if (is_supported(preferred) || is_supported(portable)) return;
  for (const Cell& whole : {preferred, portable}) {
    const std::optional<Cell> subset =
        BestDeviceSubset(estimator, whole, machines);
    if (subset && is_supported(*subset)) return;
  }
}

void Baseline::Count(const Figures& figures) {
  // A server that cannot keep up sets no bar, however fast it decodes.
  if (!Runs(figures.fit) ||
      VerdictOf(current_.catalog(), cell, figures) == v1::VERDICT_SATURATED)
    return;
  const v1::Workload& workload = current_.workload();
  const float rate = figures.decode_tokens_per_second;
  rate_to_beat_ = std::max(rate_to_beat_, rate);
  if (rate >= workload.target_tokens_per_second() &&
      figures.ttft_ms <= workload.target_ttft_ms()) {
    meets_targets = true;
    ample |= figures.fit == v1::FIT_RUNS_WELL &&
             rate >= current_.market().ample_speed_multiple() *
                         workload.target_tokens_per_second();
  }
  const v1::Fit fit = std::min(best.fit, figures.fit);
  if (best.decode_tokens_per_second == 0 ||
      RequestMs(current_, figures) < RequestMs(current_, best)) {
    best = figures;
  }
  best.fit = fit;
}

bool Baseline::IsBeatenBy(const Offer& offer, double speed_share) const {
  const Figures& after = offer.figures;
  if (!OnDevice(after.fit) || after.score <= score_to_beat_ ||
      !IsWorthPayingFor(current_, after))
    return false;
  if (!Runs(best.fit)) return true;
  // Faster decode is no gain if slower prefill takes it all back.
  if (speed_share * RequestMs(current_, after) > RequestMs(current_, best))
    return false;
  const v1::Market& market = current_.market();
  const double gain = KeepsVendor(current_, offer) || !OnDevice(best.fit)
                          ? market.upgrade_gain()
                          : market.other_vendor_gain();
  const double rate = after.decode_tokens_per_second;
  // A much quicker prefill repays a change of vendor as well as decode does.
  if (rate >= market.upgrade_gain() * rate_to_beat_ &&
      (rate >= gain * rate_to_beat_ ||
       gain * RequestMs(current_, after) <= RequestMs(current_, best))) {
    return true;
  }
  return evaluation.fit() == v1::FIT_TIGHT && best.fit == v1::FIT_TIGHT &&
         after.fit == v1::FIT_RUNS_WELL &&
         offer.MarketedGib() >= market.upgrade_gain() * owned_gib_ &&
         rate >= speed_share * rate_to_beat_;
}

Cell Baseline::CellOf(const Offer& offer) const {
  Cell there = WithQuant(preferred, offer.quant);
  there.MoveTo(*offer.machine, offer.device_count);
  return there;
}

}  // namespace fitmatrix
