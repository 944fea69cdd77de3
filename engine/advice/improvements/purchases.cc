// The improvements that add to the present machine.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "catalog/index_of_id.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/improvements/improvements.h"
#include "engine/advice/improvements/proposer.h"
#include "engine/advice/quant_choice.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/run_cost.h"

namespace fitmatrix {
namespace {

using Upgrades = google::protobuf::RepeatedPtrField<v1::Upgrade>;

// Whether `after` is no real gain over something that costs nothing and serves
// as much.
bool IsMatchedForFree(const Proposer& proposer, const v1::Evaluation& after) {
  const EvaluatedCell& current = proposer.current;
  const auto bits_of = [&](const v1::Evaluation& cell) {
    const auto& quants = current.catalog().quants();
    return quants[IndexOfId(quants, cell.quant())].nominal_bits();
  };
  return std::ranges::any_of(
      proposer.listed(), [&](const v1::Improvement& step) {
        const v1::Evaluation& free = step.evaluation();
        return !step.purchase() && !ServesLess(current, free) &&
               free.verdict() <= after.verdict() &&
               (IsGood(current.verdict()) || bits_of(free) >= bits_of(after)) &&
               current.market().upgrade_gain() *
                       free.speed().decode_tokens_per_second() >
                   after.speed().decode_tokens_per_second();
      });
}

// Lists a purchase, unless it may be past the budget, cannot be used, or is
// outdone. A `cost` of 0 is not known. `terms` follow it.
bool AddPurchase(Proposer& proposer, const Upgrades& upgrades, const char* code,
                 const Cell& cell, absl::string_view action, double cost,
                 absl::string_view terms = "") {
  const v1::Buyer& buyer = proposer.current.buyer();
  const v1::Evaluation after = proposer.Evaluate(cell);
  const auto beats_it = [&](const v1::Upgrade& upgrade) {
    return upgrade.total_cost() < cost &&
           upgrade.evaluation().speed().decode_tokens_per_second() >=
               after.speed().decode_tokens_per_second();
  };
  const bool unsure =
      IsUsable(proposer.current.verdict()) &&
      after.basis() == v1::BASIS_EXTRAPOLATED &&
      cell.options.device_count() > proposer.placed.options.device_count();
  if ((buyer.max_cost() > 0 && (cost == 0 || cost > buyer.max_cost())) ||
      !IsWorthPayingFor(proposer.current, FiguresOf(after)) || unsure ||
      std::ranges::any_of(upgrades, beats_it) ||
      IsMatchedForFree(proposer, after))
    return false;
  v1::Improvement& added = proposer.Add(
      code, cell,
      absl::StrCat(
          action,
          cost > 0 ? absl::StrCat(" (about ", MoneyText(cost, buyer.currency()),
                                  terms, ")")
                   : " (its price is not known)",
          proposer.AndUseText(cell)));
  added.set_purchase(true);
  added.set_cost(cost);
  return true;
}

// Finds the cheapest host on which the model is usable: the present one with
// more memory, or a faster one.
class HostSearch {
 public:
  HostSearch(Proposer& proposer, const Upgrades& upgrades)
      : proposer_(proposer),
        upgrades_(upgrades),
        current_(proposer.current),
        installed_gib_(
            KnownOr(current_.machine().entry->host().memory_gib(),
                    KnownOr(current_.cell.options.host_memory_gib(),
                            current_.market().typical_host_memory_gib()))),
        own_class_(proposer.catalog()
                       .prices()
                       .CheapestHost(
                           current_.machine(),
                           current_.cell.options.device_count(), installed_gib_,
                           current_.cell.host_bandwidth_gb_per_second())
                       .host_class) {}

  // The present quant is kept if it is sound. One that is not is worth buying
  // for only where none runs at all.
  void Run() {
    if (!HurtsQuality(current_.catalog(), current_.cell) && Try(std::nullopt))
      return;
    if (!Try(Quants::kSound) &&
        !BestRunningQuant(current_.estimator, proposer_.placed))
      Try(Quants::kAll);
  }

 private:
  struct Host {
    const v1::HostClass* new_class = nullptr;  // Null for the present one.
    double memory_gib = 0;
    double usd = 0;  // 0: not known.
    Cell cell;
    bool needs_memory = false;  // Or else its gain is speed alone.
  };

  // `among` is what to choose the quant from, or nothing to keep it.
  bool Try(std::optional<Quants> among) {
    std::optional<Host> best = Smallest(nullptr, among);
    for (const v1::HostClass& other : current_.market().hosts()) {
      if (!MayMoveTo(other)) continue;
      const std::optional<Host> host = Smallest(&other, among);
      if (host && (!best || host->usd < best->usd)) best = host;
    }
    if (!best) return false;
    const double cost = current_.BuysInDollars() ? best->usd : 0;
    if (best->new_class == nullptr) {
      return AddPurchase(
          proposer_, upgrades_, "more_host_memory", best->cell,
          absl::StrCat("Raise host memory to ", best->memory_gib, " GiB"), cost,
          absl::StrCat(" from ", installed_gib_, " GiB"));
    }
    return AddPurchase(
        proposer_, upgrades_,
        best->needs_memory ? "more_host_memory" : "faster_host", best->cell,
        absl::StrCat("Move to a ", best->new_class->name(), " with ",
                     best->memory_gib, " GiB of memory at ",
                     FigureText(best->new_class->bandwidth_gb_per_second()),
                     " GB/s"),
        cost);
  }

  bool MayMoveTo(const v1::HostClass& other) const {
    return &other != own_class_ && current_.cell.device().is_card() &&
           other.takes_modules() == current_.hardware().is_module() &&
           other.max_device_count() >= current_.cell.options.device_count() &&
           other.bandwidth_gb_per_second() >=
               current_.cell.host_bandwidth_gb_per_second();
  }

  // More memory than holds the model makes it no faster, so the first size at
  // which it runs decides.
  std::optional<Host> Smallest(const v1::HostClass* new_class,
                               std::optional<Quants> among) {
    const v1::HostClass* limits = new_class != nullptr ? new_class : own_class_;
    for (const double gib : current_.market().host_memory_sizes_gib()) {
      if (limits != nullptr && gib > limits->max_memory_gib()) break;
      if (new_class == nullptr ? gib <= installed_gib_
                               : gib < new_class->included_memory_gib())
        continue;
      Cell cell = WithHostMemory(proposer_.catalog(), proposer_.placed, gib,
                                 new_class, proposer_.machines);
      if (among) {
        const std::optional<QuantPick> pick =
            BestRunningQuant(current_.estimator, cell, *among);
        if (!pick) continue;
        cell = WithQuant(cell, pick->quant);
      }
      const Figures after = proposer_.Estimate(cell);
      if (!Runs(after.fit)) continue;
      const bool needs_memory = NeedsMoreMemory(after);
      const bool needs_speed = new_class != nullptr &&
                               after.fit == v1::FIT_OFFLOAD &&
                               current_.verdict() == v1::VERDICT_TOO_SLOW;
      if (!IsWorthPayingFor(current_, after) || !(needs_memory || needs_speed))
        break;
      return Host{new_class, gib, PriceOf(new_class, gib), cell, needs_memory};
    }
    return std::nullopt;
  }

  bool NeedsMoreMemory(const Figures& after) const {
    if (!current_.HasDedicatedMemory()) return true;
    return after.fit == v1::FIT_OFFLOAD &&
           after.host_gib > (StatesHostMemory(current_.cell)
                                 ? current_.cell.host_memory_gib()
                                 : current_.market().typical_spare_host_gib());
  }

  double PriceOf(const v1::HostClass* new_class, double gib) const {
    if (new_class != nullptr) return HostPriceUsd(*new_class, gib);
    if (own_class_ == nullptr) return 0;
    return (gib - installed_gib_) * own_class_->memory_usd_per_gib();
  }

  Proposer& proposer_;
  const Upgrades& upgrades_;
  const EvaluatedCell& current_;
  const double installed_gib_;
  const v1::HostClass* const
      own_class_;  // Null if none is like the present one.
};

// Whether the machine's memory can be added to, and the request lets it be
// used.
bool CanAddHostMemory(const EvaluatedCell& current) {
  return !current.IsRented() && current.cell.assumed_host_memory_gib() > 0 &&
         (current.HasDedicatedMemory() || current.machine().is_host_alone());
}

void TryMoreDevices(Proposer& proposer, const Upgrades& upgrades) {
  const EvaluatedCell& current = proposer.current;
  const Cell sound = WithQuantToBuyFor(current.estimator, proposer.placed);
  // More cards add memory or room for traffic, and little to one user's speed.
  if (const Figures now = proposer.Estimate(sound);
      now.fit == v1::FIT_RUNS_WELL &&
      proposer.VerdictAt(sound, now) != v1::VERDICT_SATURATED)
    return;
  const int32_t owned_count = sound.options.device_count();
  for (int32_t count = owned_count + 1;
       count <= current.cell.device().node_rule->devices_to_own(); ++count) {
    Cell cell =
        WithDeviceCount(proposer.catalog(), sound, count, proposer.machines);
    // No quant keeps up now, so the present one says little of what would.
    if (current.verdict() == v1::VERDICT_SATURATED) {
      if (const std::optional<QuantPick> pick =
              BestRunningQuant(current.estimator, cell, Quants::kSound))
        cell = WithQuant(cell, pick->quant);
    }
    const Figures after = proposer.Estimate(cell);
    if (!OnDevice(after.fit) || !IsWorthPayingFor(current, after) ||
        !proposer.Improves(cell, after))
      continue;
    const MachineCost cost = CostOfRun(proposer.catalog(), cell, after);
    const ComparedCost compared = cost.For(current.buyer());
    const bool priced =
        compared.amount > 0 && !compared.doubted && !current.buyer().hourly();
    AddPurchase(proposer, upgrades, "more_devices", cell,
                absl::StrCat("Go to ", count, " of these devices"),
                priced ? proposer.catalog().prices().CostOfMoreCards(
                             cost, *cell.machine, owned_count, count)
                       : 0);
    return;
  }
}

}  // namespace

void AddPurchases(const EvaluatedCell& current, const Upgrades& upgrades,
                  Improvements* out) {
  if (current.verdict() == v1::VERDICT_RUNS_WELL) return;
  Proposer proposer(current, out);
  if (!IsGood(current.verdict()) &&
      current.verdict() != v1::VERDICT_UNSUPPORTED && CanAddHostMemory(current))
    HostSearch(proposer, upgrades).Run();
  if (current.CanAddCards()) TryMoreDevices(proposer, upgrades);
}

}  // namespace fitmatrix
