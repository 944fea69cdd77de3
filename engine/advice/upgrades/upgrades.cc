#include "engine/advice/upgrades/upgrades.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/format.h"
#include "catalog/index_of_id.h"
#include "engine/advice/findings.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

// The added card of a mixed pair comes first.
const v1::Hardware& BoughtDevice(const Offer& pick) {
  return *(pick.kind == v1::UPGRADE_KIND_MIXED_PAIR
               ? pick.machine->groups.front().device
               : pick.machine->largest)
              ->entry;
}

void WriteUpgradeReasons(const EvaluatedCell& current, const UpgradePlan& plan,
                         v1::Upgrade* upgrade) {
  const v1::Evaluation& before = current.evaluation;
  const v1::Evaluation& after = upgrade->evaluation();
  const auto add = [&](const char* code, const auto&... parts) {
    AddFinding(code, absl::StrCat(parts...), upgrade->mutable_reasons());
  };
  const double gain = current.market().upgrade_gain();
  const bool better_quant =
      HurtsQuality(current.catalog(), current.cell) &&
      after.quant() != before.quant() &&
      FitsBetter(after.fit(), plan.baseline.evaluation.fit());
  if (FitsBetter(after.fit(), before.fit())) {
    add("better_fit", "The model ", FitText(after.fit()), " at ", after.quant(),
        ", where now it ", FitText(before.fit()), ".");
  }
  if (better_quant) {
    add("better_quant", "It has room for ", after.quant(),
        ", which answers plainly better than ", before.quant(), ".");
  }
  if (!current.runs()) return;
  if (after.speed().decode_tokens_per_second() >=
      gain * before.speed().decode_tokens_per_second()) {
    add("faster_decode", "Decode rises from ",
        RateText(before.speed().decode_tokens_per_second()), " to ",
        RateText(after.speed().decode_tokens_per_second()), ".");
  }
  if (before.speed().ttft_ms() >= gain * after.speed().ttft_ms()) {
    add("faster_prefill", "The first token comes after ",
        DurationText(after.speed().ttft_ms()), ", not ",
        DurationText(before.speed().ttft_ms()), ".");
  }
  if (before.safe_context_tokens() > 0 &&
      after.safe_context_tokens() >= gain * before.safe_context_tokens()) {
    add("more_context", "The safe context grows from ",
        CountText(before.safe_context_tokens()), " to ",
        CountText(after.safe_context_tokens()), " tokens.");
  }
}

void ExplainNoUpgrade(const EvaluatedCell& current, const UpgradePlan& plan,
                      Findings* notes) {
  const v1::Buyer& buyer = current.buyer();
  if (plan.baseline.free_fix) {
    AddFinding(
        "try_improvements_first",
        absl::StrCat("The present hardware holds this model with ",
                     plan.baseline.cell.options.device_count() <
                             current.cell.options.device_count()
                         ? "fewer of its devices, so try that"
                         : "other options or another quant, so try those",
                     " before buying anything."),
        notes);
  } else if (plan.cheapest_over_budget > 0) {
    const char* per_hour = buyer.hourly() ? " an hour" : "";
    AddFinding(
        "over_budget",
        absl::StrCat(
            "No upgrade within ", MoneyText(buyer.max_cost(), buyer.currency()),
            per_hour, " helps. The cheapest that would costs ",
            MoneyText(plan.cheapest_over_budget, buyer.currency()), per_hour,
            buyer.hourly() ? "." : ", counting any computer that it needs."),
        notes);
  } else if (plan.baseline.meets_targets) {
    AddFinding(
        "good_enough",
        absl::StrCat(
            "Nothing is worth buying for this model. ",
            plan.baseline.best.decode_tokens_per_second ==
                    FiguresOf(plan.baseline.evaluation).decode_tokens_per_second
                ? "At " + plan.baseline.evaluation.quant()
                : "With one of the free improvements",
            " this hardware can decode at ",
            RateText(plan.baseline.best.decode_tokens_per_second), ", and the ",
            current.workload().name(), " workload feels good from ",
            RateText(current.workload().target_tokens_per_second()), "."),
        notes);
  } else if (plan.skipped_unmeasured) {
    AddFinding("only_unmeasured",
               "This setup works, and the only hardware that looks clearly "
               "faster has been measured too little to advise buying it.",
               notes);
  } else if (plan.only_for_rent != nullptr) {
    AddFinding("only_for_rent",
               absl::StrCat("No candidate that is for sale helps. ",
                            plan.only_for_rent->name(),
                            " would, but is only for rent; set hourly to "
                            "compare renting with buying."),
               notes);
  } else if (!current.cell.buyer->candidates.empty()) {
    AddFinding("no_candidate_helps",
               "No candidate with a known price holds this model, at a usable "
               "speed, and is clearly better.",
               notes);
  } else if (!PaysDollars(buyer)) {
    AddFinding(
        "no_prices",
        absl::StrCat("The catalog's prices are in USD, and nothing is "
                     "converted. For upgrades in ",
                     buyer.currency(), ", give candidates with their prices."),
        notes);
  } else if (current.verdict() == v1::VERDICT_SATURATED) {
    AddFinding(
        "ask_for_plan",
        "No one machine keeps up at this quant. A serving plan searches other "
        "quants, and several replicas.",
        notes);
  } else if (Runs(plan.baseline.best.fit)) {
    AddFinding("nothing_better",
               "Nothing is worth buying for this model: no current hardware of "
               "this kind with a known price holds it and is clearly faster "
               "than this can be for free.",
               notes);
  } else {
    AddFinding("nothing_runs_it",
               "No current hardware with a known price runs this model as "
               "asked at a usable speed.",
               notes);
  }
}

// Points to the improvements that may make an upgrade needless.
void NoteImprovements(const EvaluatedCell& current,
                      v1::EvaluateResponse* report) {
  bool fits_for_free = false;
  const v1::Improvement* more_memory = nullptr;
  for (const v1::Improvement& each : report->improvements()) {
    if (each.code() == "more_host_memory") more_memory = &each;
    fits_for_free |= !each.purchase() && !OnDevice(current.evaluation.fit()) &&
                     OnDevice(each.evaluation().fit()) &&
                     IsGood(each.evaluation().verdict());
  }
  if (fits_for_free) {
    AddFinding("try_improvements_first",
               "One of the improvements fits the model on the present hardware "
               "at no cost. Try that first.",
               report->mutable_upgrade_notes());
  }
  if (more_memory != nullptr) {
    AddFinding("more_host_memory",
               "A host with more memory would do too: see the improvements.",
               report->mutable_upgrade_notes());
  }
}

}  // namespace

void WriteUpgrades(const EvaluatedCell& current, const UpgradePlan& plan,
                   google::protobuf::RepeatedPtrField<v1::Upgrade>* upgrades) {
  const v1::Hardware& owned = current.hardware();
  for (const Offer& pick : plan.picks) {
    const v1::Hardware& device = BoughtDevice(pick);
    v1::Upgrade* upgrade = upgrades->Add();
    current.estimator.Evaluate(plan.baseline.CellOf(pick),
                               upgrade->mutable_evaluation());
    upgrade->set_kind(pick.kind);
    upgrade->set_hardware_name(pick.machine->name());
    upgrade->set_cost(pick.cost);
    upgrade->set_total_cost(pick.total_cost);
    if (current.BuysInDollars()) upgrade->set_cost_usd(pick.cost);
    upgrade->set_memory_difference_gib(pick.MarketedGib() -
                                       current.MarketedGib());
    upgrade->set_bandwidth_difference_gb_per_second(
        device.bandwidth_gb_per_second() - owned.bandwidth_gb_per_second());
    if (current.runs()) {
      upgrade->set_decode_ratio(pick.figures.decode_tokens_per_second /
                                current.speed().decode_tokens_per_second());
    }
    WriteUpgradeReasons(current, plan, upgrade);
  }
}

void WriteUpgradeNotes(const EvaluatedCell& current, const UpgradePlan& plan,
                       v1::EvaluateResponse* report) {
  Findings* notes = report->mutable_upgrade_notes();
  if (plan.picks.empty()) {
    ExplainNoUpgrade(current, plan, notes);
    if (!plan.baseline.free_fix) NoteImprovements(current, report);
    return;
  }

  // Adds a note that ends with the names of the upgrades that it applies to.
  const auto warn = [&](const char* code, absl::string_view text,
                        auto applies) {
    std::vector<std::string> names;
    for (int i = 0; i < report->upgrades_size(); ++i) {
      const Offer& pick = plan.picks[i];
      const std::string& name = pick.kind == v1::UPGRADE_KIND_MIXED_PAIR
                                    ? BoughtDevice(pick).name()
                                    : pick.machine->name();
      if (applies(pick, report->upgrades(i).evaluation()) &&
          !absl::c_linear_search(names, name))
        names.push_back(name);
    }
    if (names.empty()) return;
    AddFinding(code, absl::StrCat(text, ": ", absl::StrJoin(names, ", "), "."),
               notes);
  };
  if (plan.other_market) {
    AddFinding("other_market",
               "Nothing of the present kind runs this model at a usable speed, "
               "so these are other kinds of hardware.",
               notes);
  }
  NoteImprovements(current, report);
  warn("launch_price",
       "Launch or other old prices, which may be far from today's, are given "
       "for",
       [](const Offer& pick, const auto&) { return pick.price.outdated; });
  warn("used_price", "The price is for a used one",
       [](const Offer& pick, const auto&) {
         return pick.price.condition == v1::CONDITION_USED;
       });
  warn("bare_card",
       "The price is for a bare card, which needs a slot and the power for it",
       [&](const Offer& pick, const auto&) {
         return pick.price.needs_host && !current.buyer().hourly() &&
                pick.cost <= pick.price.amount;
       });
  warn("needs_computer",
       "The present machine cannot hold it, so the total counts a computer too",
       [&](const Offer& pick, const auto&) {
         return pick.total_cost > pick.cost;
       });
  warn("less_memory",
       "Faster for this model, but with less memory for larger ones",
       [&](const Offer& pick, const auto&) {
         return pick.MarketedGib() < current.MarketedGib();
       });
  warn("slower_prefill", "Slower than the present setup to read a prompt",
       [&](const Offer& pick, const auto&) {
         return current.runs() &&
                pick.figures.ttft_ms >
                    current.market().upgrade_gain() * current.speed().ttft_ms();
       });
  warn("unmeasured", "Little has been measured, so look for benchmarks first",
       [](const Offer&, const v1::Evaluation& there) {
         return there.basis() >= v1::BASIS_EXTRAPOLATED;
       });
}

std::string PurchaseText(const EvaluatedCell& current,
                         const v1::Upgrade& upgrade) {
  const v1::Evaluation& there = upgrade.evaluation();
  const v1::Buyer& buyer = current.buyer();
  const int32_t count = there.options().device_count();
  std::string action;
  if (upgrade.kind() == v1::UPGRADE_KIND_MIXED_PAIR) {
    const auto& devices = current.catalog().hardware();
    action = absl::StrCat(
        "Keep your card and add one ",
        devices[IndexOfId(devices, there.devices(0).hardware_id())].name());
  } else if (upgrade.kind() == v1::UPGRADE_KIND_SECOND_CARD) {
    action = absl::StrCat("Add ", count - current.options().device_count(),
                          " more ", current.hardware().name());
  } else {
    action = "Move to " + DevicesText(upgrade.hardware_name(),
                                      there.machine_id().empty() ? count : 1);
    if (!buyer.hourly() && upgrade.cost() < there.cost().devices())
      action += ", counting those that you have";
  }
  return absl::StrCat(
      action, upgrade.total_cost() > upgrade.cost() ? " in a new computer" : "",
      ", for about ", MoneyText(upgrade.total_cost(), buyer.currency()),
      buyer.hourly() ? " an hour" : "");
}

}  // namespace fitmatrix
