#include "engine/advice/upgrades/finder.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "catalog/base/units.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/upgrades/added_cards.h"
#include "engine/advice/upgrades/devices_on_sale.h"
#include "engine/advice/upgrades/picks.h"
#include "engine/answer/runtime_choice.h"
#include "engine/estimate/uncertainty.h"

namespace fitmatrix {
namespace {

// REQUIRES: `cell` runs.
bool HasExtrapolatedSpeed(const PreparedCatalog& catalog, const Cell& cell) {
  const DeviceRuntime& runtime = *ChooseRuntime(catalog, cell).runtime;
  return BasisOf(RunConfig(catalog, cell, runtime), runtime) ==
         v1::BASIS_EXTRAPOLATED;
}

// The cards like `device` that the buyer has, and need not buy again.
int32_t OwnedCountOf(const EvaluatedCell& current, const v1::Hardware& device) {
  const Machine& machine = current.machine();
  int32_t count = 0;
  for (const LikeDevices& group : machine.groups) {
    if (group.device->entry->id() != device.id() || !group.device->is_card())
      continue;
    count += machine.CountIn(group, current.cell.options.device_count());
  }
  return current.IsRented() ? 0 : count;
}

}  // namespace

// One cell's search.
class UpgradeFinder::Search {
 public:
  Search(UpgradeFinder* finder, const EvaluatedCell& current, UpgradePlan* plan)
      : finder_(*finder),
        current_(current),
        catalog_(current.estimator.catalog()),
        plan_(*plan),
        baseline_(plan->baseline) {}

  // The net widens only for want of anything, and last of all to outdated
  // prices.
  void AmongCatalog() {
    const Figures& best = baseline_.best;
    const bool unusable = !OnDevice(best.fit) &&
                          best.decode_tokens_per_second <
                              current_.workload().usable_tokens_per_second();
    for (const bool outdated : {false, true}) {
      takes_outdated_ = outdated;
      const AddedCards added = {.second_card = SecondCard(),
                                .mixed_pair = MixedPair()};
      std::vector<Offer> offers;
      if (!outdated || unusable) offers = Collect(/*any_market=*/false);
      if (offers.empty() && !added.second_card && !added.mixed_pair &&
          unusable) {
        offers = Collect(/*any_market=*/true);
        plan_.other_market = !offers.empty();
      }
      if (!added.second_card) {
        if (const std::optional<Offer> offer = MoreOwnCards())
          offers.push_back(*offer);
      }
      plan_.picks = PickUpgrades(current_, best, offers, added);
      if (!plan_.picks.empty()) break;
    }
  }

  void AmongCandidates() {
    std::vector<Offer> offers = finder_.quotes_.ForCandidates(baseline_);
    const std::vector<Cell> enlarged =
        WithCandidateCards(current_, baseline_.cell, plan_.machines);
    for (const bool outdated : {false, true}) {
      takes_outdated_ = outdated;
      std::vector<Offer> helpful;
      for (Offer& offer : offers) {
        if ((baseline_.meets_targets &&
             offer.MarketedGib() < baseline_.least_gib) ||
            !baseline_.IsBeatenBy(offer))
          continue;
        if (Price(offer) && MayBeAdvised(offer)) helpful.push_back(offer);
        const v1::Machine& entry = *offer.machine->entry;
        if (offer.cost == 0 && entry.price() == 0 && entry.price_per_hour() > 0)
          plan_.only_for_rent = offer.machine;
      }
      std::optional<Offer> added;
      for (const Cell& cell : enlarged) {
        const std::optional<Offer> offer = OfferOwnCards(cell);
        if (offer && (!added || offer->cost < added->cost)) added = offer;
      }
      plan_.picks = PickUpgrades(current_, baseline_.best, helpful,
                                 {.second_card = added});
      if (!plan_.picks.empty()) break;
    }
  }

 private:
  // Sets the offer's cost, less that of the `owned_count` of its devices that
  // the buyer has. Returns whether that is known and current enough.
  bool Price(Offer& offer, int32_t owned_count = 0) const {
    const v1::Buyer& buyer = current_.buyer();
    const PriceList& prices = catalog_.prices();
    const MachineCost cost = prices.CostOf(
        *offer.machine, offer.device_count, buyer,
        {.memory_step = prices.MemoryStepFor(offer.figures.host_gib)});
    const ComparedCost compared = cost.For(buyer);
    offer.price = cost.devices;
    if (owned_count > 0 && !buyer.hourly()) {
      offer.cost = offer.total_cost = prices.CostOfMoreCards(
          cost, *offer.machine, owned_count, offer.device_count);
    } else {
      offer.cost = compared.amount;
      offer.total_cost = buyer.hourly() || HasRoomFor(current_, offer)
                             ? offer.cost
                             : std::max(offer.cost, cost.total);
    }
    return offer.cost > 0 && (takes_outdated_ || !compared.doubted);
  }

  // Whether `offer`, which helps, is sure enough and within the buyer's means.
  bool MayBeAdvised(const Offer& offer) {
    const v1::Buyer& buyer = current_.buyer();
    if (buyer.max_cost() == 0 && baseline_.meets_targets &&
        baseline_.best.fit == v1::FIT_RUNS_WELL &&
        offer.total_cost >
            ThresholdFor(current_, current_.market().modest_purchase_usd()))
      return false;
    if (baseline_.works &&
        HasExtrapolatedSpeed(catalog_, baseline_.CellOf(offer))) {
      plan_.skipped_unmeasured = true;
      return false;
    }
    if (buyer.max_cost() == 0 || offer.total_cost <= buyer.max_cost())
      return true;
    plan_.cheapest_over_budget =
        std::min(KnownOr(plan_.cheapest_over_budget, offer.total_cost),
                 offer.total_cost);
    return false;
  }

  // Judges `cell`, which is the present machine with more cards.
  std::optional<Offer> IfAddedCardsHelp(const Cell& cell) const {
    const Offer offer = {.machine = cell.machine,
                         .device_count = cell.options.device_count(),
                         .quant = cell.quant,
                         .figures = current_.estimator.Estimate(cell)};
    if (baseline_.IsBeatenBy(offer, current_.market().added_card_speed_share()))
      return offer;
    return std::nullopt;
  }

  // The same where they are of its own type.
  std::optional<Offer> OfferOwnCards(const Cell& cell) {
    std::optional<Offer> offer = IfAddedCardsHelp(cell);
    if (offer && Price(*offer, current_.cell.options.device_count()) &&
        MayBeAdvised(*offer))
      return offer;
    return std::nullopt;
  }

  std::optional<Offer> SecondCard() {
    const int owned_count = current_.cell.options.device_count();
    if (!current_.CanAddCards() ||
        owned_count >=
            std::max(2, current_.cell.device().node_rule->devices_to_own())) {
      return std::nullopt;
    }
    return OfferOwnCards(WithDeviceCount(catalog_, baseline_.cell,
                                         owned_count + 1, plan_.machines));
  }

  // The fewest that help, where one more does not.
  std::optional<Offer> MoreOwnCards() {
    if (!current_.CanAddCards() || OnDevice(baseline_.best.fit))
      return std::nullopt;
    for (int32_t count = current_.cell.options.device_count() + 2;
         count <= current_.cell.device().node_rule->devices_to_own(); ++count) {
      if (std::optional<Offer> offer = OfferOwnCards(
              WithDeviceCount(catalog_, baseline_.cell, count, plan_.machines)))
        return offer;
    }
    return std::nullopt;
  }

  // The cheapest other card that holds the model together with the present one.
  std::optional<Offer> MixedPair() {
    for (const int device :
         CardsToPairWith(current_, baseline_, devices_on_sale())) {
      const PreparedMachine& card = catalog_.bare_device(device);
      std::optional<Offer> offer = IfAddedCardsHelp(WithAddedCard(
          catalog_, baseline_.cell, *card.largest->entry, plan_.machines));
      if (!offer) continue;
      offer->price = catalog_.prices().PriceOf(card, 1, current_.buyer());
      offer->cost = offer->total_cost = offer->price.amount;
      if (MayBeAdvised(*offer)) return offer;
    }
    return std::nullopt;
  }

  // Offers each device in the smallest set that holds the model.
  std::vector<Offer> Collect(bool any_market) {
    const v1::Hardware& owned = current_.hardware();
    const int owned_count = current_.cell.options.device_count();
    std::vector<Offer> offers;
    std::vector<int> devices = devices_on_sale();
    for (int count = 1; !devices.empty(); count *= 2) {
      std::vector<Offer> quotes =
          finder_.quotes_.ForDevices(baseline_, devices, count);
      std::vector<int> too_small;
      bool one_consumer_card_does = false;
      for (size_t i = 0; i < quotes.size(); ++i) {
        Offer& offer = quotes[i];
        const v1::Hardware& device = *offer.machine->largest->entry;
        // The next size of a set costs so much more that a tight one will do.
        const bool holds = count == 1 ? offer.figures.fit == v1::FIT_RUNS_WELL
                                      : OnDevice(offer.figures.fit);
        one_consumer_card_does |=
            holds && count == 1 && device.segment() == v1::SEGMENT_CONSUMER;
        if (!any_market && !ShopsIn(owned.segment(), device.segment()))
          continue;
        if (!holds || offer.MarketedGib() < baseline_.least_gib) {
          if (2 * count <= offer.machine->largest->node_rule->devices_to_buy())
            too_small.push_back(devices[i]);
          continue;
        }
        const int32_t kept_count = OwnedCountOf(current_, device);
        // One more of a machine's own is SecondCard().
        if (kept_count > 0 &&
            count <= kept_count + (current_.machine().mixed ? 0 : 1))
          continue;
        if (baseline_.IsBeatenBy(offer) && Price(offer, kept_count) &&
            MayBeAdvised(offer))
          offers.push_back(offer);
      }
      // Several cards are a nuisance, worth it only for what one cannot hold.
      if (one_consumer_card_does && owned_count == 1 && !offers.empty()) break;
      devices = std::move(too_small);
    }
    return offers;
  }

  const std::vector<int>& devices_on_sale() const {
    return takes_outdated_ ? finder_.at_outdated_prices_
                           : finder_.at_current_prices_;
  }

  UpgradeFinder& finder_;
  const EvaluatedCell& current_;
  const PreparedCatalog& catalog_;
  UpgradePlan& plan_;
  const Baseline& baseline_;
  bool takes_outdated_ = false;
};

void UpgradeFinder::ListDevices(const EvaluatedCell& current) {
  if (std::exchange(has_listed_, true)) return;
  const PreparedCatalog& catalog = current.estimator.catalog();
  const v1::Buyer& buyer = current.buyer();
  std::vector<std::pair<DevicePrice, int>> priced;
  for (const int device : DevicesOnSale(catalog.contents())) {
    priced.emplace_back(
        catalog.prices().PriceOf(catalog.bare_device(device), 1, buyer),
        device);
  }
  std::ranges::sort(priced, {}, [](const auto& each) {
    return std::pair(each.first.amount, each.second);
  });
  for (const auto& [price, device] : priced) {
    if (price.amount == 0) continue;
    (price.outdated && !buyer.trust_outdated_prices() ? at_outdated_prices_
                                                      : at_current_prices_)
        .push_back(device);
  }
}

UpgradePlan UpgradeFinder::Find(const EvaluatedCell& current,
                                const Improvements& free) {
  UpgradePlan plan(current, free);
  if (plan.baseline.needs_nothing()) return plan;
  Search search(this, current, &plan);
  if (current.cell.buyer->candidates.empty()) {
    ListDevices(current);
    search.AmongCatalog();
  } else {
    search.AmongCandidates();
  }
  return plan;
}

UpgradePlan UpgradeFinder::Find(const EvaluatedCell& current) {
  UpgradePlan plan(current, {});
  if (plan.baseline.needs_nothing()) return plan;
  return Find(current, FindFreeImprovements(current));
}

}  // namespace fitmatrix
