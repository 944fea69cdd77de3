#include "engine/serving/planner/plan_writer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/advice/commands/commands.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/advice/findings.h"
#include "engine/request/custom_entries.h"

namespace fitmatrix {
namespace {

// Returns what the plan's machine would cost if it were bought.
MachineCost CostToOwn(const ServingQuestion& question, const FoundPlan& plan) {
  const Packing& packing = plan.purchase.packing;
  if (!packing.cost.rented) return packing.cost;
  v1::Machine owned = *plan.supply->machine->entry;
  owned.clear_price_per_hour();
  CustomEntries kept;
  const auto machine = kept.Add(question.catalog(), "machine", std::move(owned),
                                question.prototype);
  if (!machine.ok()) return {};
  const MachineCost cost = question.catalog().prices().CostOf(
      **machine, packing.device_count, question.prototype.buyer->terms, {});
  if (cost.devices.outdated &&
      !question.prototype.buyer->terms.trust_outdated_prices())
    return {};
  return {.total = cost.total,
          .per_hour = cost.per_hour,
          .power_per_hour = cost.power_per_hour};
}

// Returns what its devices would cost an hour if they were rented, or 0.
double RentOf(const ServingQuestion& question, const FoundPlan& plan) {
  const Packing& packing = plan.purchase.packing;
  const Machine& machine = *plan.supply->machine;
  if (packing.cost.rented) return packing.cost.per_hour;
  double least = 0;
  for (const PreparedMachine* rental : question.rentals) {
    if (machine.mixed || rental->mixed || rental->largest != machine.largest)
      continue;
    const double rent = rental->entry->price_per_hour() * packing.device_count /
                        rental->own_device_count;
    least = least == 0 ? rent : std::min(least, rent);
  }
  return least;
}

// An owner pays for the purchase in every hour, and for power in those of use.
void WriteRentOrBuy(const ServingQuestion& question, const FoundPlan& plan,
                    v1::ServingPlan* out) {
  const MachineCost owned = CostToOwn(question, plan);
  const double rent = RentOf(question, plan);
  out->set_rent_per_hour(plan.purchase.machine_count * rent);
  out->set_purchase_cost(plan.purchase.machine_count * owned.total);
  if (owned.per_hour == 0 || rent == 0) return;
  // Where power alone costs the rent, no use is enough.
  constexpr double kNever = 1000;
  const double saving = rent - owned.power_per_hour;
  out->set_break_even_utilization(
      saving > 0
          ? std::min((owned.per_hour - owned.power_per_hour) / saving, kNever)
          : kNever);
}

void WritePlanNotes(const EvaluatedCell& replica, const FoundPlan& plan,
                    Findings* notes) {
  if (replica.evaluation.basis() >= v1::BASIS_EXTRAPOLATED) {
    AddFinding("extrapolated",
               "Little or nothing like this setup was measured under traffic. "
               "Benchmark one replica before you commit to it.",
               notes);
  }
  if (plan.supply->doubted)
    AddFinding("price_outdated",
               "Its price is an old one, and may be far from today's.", notes);
  if (plan.purchase.packing.replica_count > 1) {
    AddFinding(
        "shared_machine",
        absl::StrCat("Each machine runs ", plan.purchase.packing.replica_count,
                     " replicas. Give each its own devices and port."),
        notes);
  }
}

}  // namespace

void WriteServingPlan(const ServingQuestion& question, const FoundPlan& plan,
                      v1::ServingPlan* out) {
  question.estimator->Evaluate(plan.cell, out->mutable_evaluation());
  out->set_replica_count(plan.purchase.replica_count());
  out->set_machine_count(plan.purchase.machine_count);
  out->set_machine_name(
      MachineText(*plan.supply->machine, plan.purchase.packing.device_count));
  plan.purchase.packing.cost.WriteTo(
      question.prototype.buyer->terms, plan.purchase.machine_count,
      question.requests_per_second() *
          out->evaluation().options().output_tokens(),
      out->mutable_cost());
  WriteRentOrBuy(question, plan, out);

  const EvaluatedCell replica = {*question.estimator, plan.cell,
                                 out->evaluation()};
  WritePlanNotes(replica, plan, out->mutable_notes());
  v1::EvaluateResponse report;
  WriteOwnCommands(replica, &report);
  out->mutable_commands()->Swap(report.mutable_commands());
  out->mutable_notes()->MergeFrom(report.command_notes());
}

}  // namespace fitmatrix
