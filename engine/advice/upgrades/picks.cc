#include "engine/advice/upgrades/picks.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

class UpgradePicker {
 public:
  UpgradePicker(const EvaluatedCell& current, const Figures& baseline)
      : current_(current),

        baseline_pace_(FeltPace(baseline)) {}

  double Value(const Offer& offer) const {
    return (FeltPace(offer.figures) - baseline_pace_) / offer.total_cost;
  }

  // Whether `offer` is pointless beside `other`.
  bool Outdone(const Offer& offer, const Offer& other) const {
    return other.total_cost <= offer.total_cost &&
           !FitsBetter(offer.figures.fit, other.figures.fit) &&
           FeltPace(offer.figures) <
               current_.market().upgrade_gain() * FeltPace(other.figures);
  }

 private:
  // Requests a millisecond, counting no speed beyond what can be felt.
  double FeltPace(Figures figures) const {
    if (!Runs(figures.fit)) return 0;
    const v1::Workload& workload = current_.workload();
    const double multiple = current_.market().felt_speed_multiple();
    figures.decode_tokens_per_second = std::min(
        figures.decode_tokens_per_second,
        static_cast<float>(multiple * workload.target_tokens_per_second()));
    figures.ttft_ms =
        std::max(figures.ttft_ms,
                 static_cast<float>(workload.target_ttft_ms() / multiple));
    return 1 / RequestMs(current_, figures);
  }

  const EvaluatedCell& current_;

  const double baseline_pace_;
};

// Returns the first of the offers that are `eligible` with the highest `merit`.
template <typename Eligible, typename Merit>
std::optional<Offer> BestOffer(const std::vector<Offer>& offers,
                               Eligible eligible, Merit merit) {
  const Offer* best = nullptr;
  for (const Offer& offer : offers) {
    if (eligible(offer) && (best == nullptr || merit(offer) > merit(*best))) {
      best = &offer;
    }
  }
  if (best == nullptr) return std::nullopt;
  return *best;
}

// Whether `other` is no slower, and no dearer by either way of counting.
bool IsBeaten(const Offer& offer, const Offer& other) {
  return other.figures.decode_tokens_per_second >=
             offer.figures.decode_tokens_per_second &&
         (other.cost <= offer.cost || other.total_cost <= offer.total_cost);
}

}  // namespace

double ThresholdFor(const EvaluatedCell& current, double usd) {
  return current.BuysInDollars() ? usd
                                 : std::numeric_limits<double>::infinity();
}

bool HasRoomFor(const EvaluatedCell& current, const Offer& offer) {
  const v1::Hardware& owned = current.hardware();
  // A single-board computer has a processor too, but only one lane.
  const bool has_slots =
      current.cell.device().is_card() ||
      (owned.segment() == v1::SEGMENT_CPU && owned.pcie_lane_count() != 1);
  const int32_t slot_count = std::max(2, current.cell.options.device_count());
  return !current.IsRented() && has_slots && offer.device_count <= slot_count &&
         offer.machine->largest->entry->is_module() == owned.is_module();
}

std::vector<Offer> PickUpgrades(const EvaluatedCell& current,
                                const Figures& baseline,
                                const std::vector<Offer>& offers,
                                const AddedCards& added) {
  const UpgradePicker picker(current, baseline);
  const auto value = [&](const Offer& offer) { return picker.Value(offer); };
  std::vector<Offer> picks;
  const auto outdone = [&](const Offer& offer, bool by_same_vendor) {
    return absl::c_any_of(picks, [&](const Offer& pick) {
      return (!by_same_vendor || KeepsVendor(current, pick)) &&
             picker.Outdone(offer, pick);
    });
  };
  const auto add = [&](v1::UpgradeKind kind, std::optional<Offer> offer) {
    if (!offer || outdone(*offer, kind >= v1::UPGRADE_KIND_SAME_VENDOR) ||
        absl::c_any_of(
            picks, [&](const Offer& pick) { return IsBeaten(*offer, pick); }))
      return;
    offer->kind = kind;
    std::erase_if(picks, [&](const Offer& pick) {
      // Not every machine has room for another card, so that outdoes only the
      // picks that need the room too.
      return IsBeaten(pick, *offer) ||
             (picker.Outdone(pick, *offer) &&
              (kind < v1::UPGRADE_KIND_SECOND_CARD || pick.device_count > 1));
    });
    picks.push_back(*offer);
  };

  // Beside a cheaper added card, nothing can claim to be the cheapest step.
  double budget =
      KnownOr(current.buyer().max_cost(),
              ThresholdFor(current, current.market().budget_purchase_usd()));
  for (const std::optional<Offer>& card :
       {added.second_card, added.mixed_pair}) {
    if (card) budget = std::min(budget, card->cost);
  }
  add(v1::UPGRADE_KIND_BUDGET,
      BestOffer(
          offers, [&](const Offer& offer) { return offer.cost <= budget; },
          [&](const Offer& offer) {
            return std::pair(-offer.total_cost, picker.Value(offer));
          }));
  add(v1::UPGRADE_KIND_BEST_VALUE,
      BestOffer(offers, [](const Offer&) { return true; }, value));
  add(v1::UPGRADE_KIND_SAME_VENDOR, BestOffer(
                                        offers,
                                        [&](const Offer& offer) {
                                          return KeepsVendor(current, offer) &&
                                                 !outdone(offer, true);
                                        },
                                        value));
  add(v1::UPGRADE_KIND_SECOND_CARD, added.second_card);
  add(v1::UPGRADE_KIND_MIXED_PAIR, added.mixed_pair);
  return picks;
}

}  // namespace fitmatrix
