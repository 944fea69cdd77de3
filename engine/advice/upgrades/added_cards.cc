#include "engine/advice/upgrades/added_cards.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/advice/upgrades/devices_on_sale.h"

namespace fitmatrix {
namespace {

v1::Machine WithCardsOf(const EvaluatedCell& current,
                        const Machine& candidate) {
  const v1::Machine& owned = *current.machine().entry;
  const v1::Machine& offer = *candidate.entry;
  const int32_t count =
      current.cell.options.device_count() + candidate.own_device_count;
  v1::Machine machine;
  machine.set_id(offer.id());
  machine.set_name(absl::StrCat(current.SetupName(), " + ", offer.name()));
  *machine.mutable_labels() = offer.labels();
  *machine.add_devices() =
      owned.devices().empty() ? offer.devices(0) : owned.devices(0);
  machine.mutable_devices(0)->set_count(count);
  if (owned.has_host()) *machine.mutable_host() = owned.host();
  machine.set_devices_per_node(owned.devices_per_node());
  machine.set_price(offer.price() / candidate.own_device_count * count);
  machine.set_price_kind(offer.price_kind());
  machine.set_price_date(offer.price_date());
  return machine;
}

}  // namespace

std::vector<Cell> WithCandidateCards(const EvaluatedCell& current,
                                     const Cell& cell,
                                     CustomEntries& machines) {
  if (!current.CanAddCards()) return {};
  const PreparedCatalog& catalog = current.estimator.catalog();
  const int32_t room =
      std::max(2, current.cell.device().node_rule->devices_to_own()) -
      current.cell.options.device_count();
  std::map<int32_t, std::pair<double, const Machine*>> cheapest_by_count;
  for (const PreparedMachine* candidate : current.cell.buyer->candidates) {
    const int32_t count = candidate->own_device_count;
    if (candidate->mixed || count > room || candidate->entry->has_host() ||
        candidate->largest->entry->id() != current.hardware().id()) {
      continue;
    }
    const DevicePrice price =
        catalog.prices().PriceOf(*candidate, count, current.buyer());
    if (price.amount == 0 || !price.needs_host) continue;
    auto& [amount, cheapest] = cheapest_by_count[count];
    if (cheapest != nullptr && amount <= price.amount) continue;
    amount = price.amount;
    cheapest = candidate;
  }
  std::vector<Cell> cells;
  for (const auto& [count, cheapest] : cheapest_by_count) {
    const absl::StatusOr<const PreparedMachine*> made = machines.Add(
        catalog, "machine", WithCardsOf(current, *cheapest.second), cell);
    if (made.ok()) cells.emplace_back(cell).MoveTo(**made, 1);
  }
  return cells;
}

std::vector<int> CardsToPairWith(const EvaluatedCell& current,
                                 const Baseline& baseline,
                                 const std::vector<int>& devices) {
  const v1::Hardware& owned = current.hardware();
  const v1::Memory& memory = baseline.evaluation.memory();
  if (!current.CanAddCards() || current.cell.options.device_count() > 1 ||
      owned.is_module() || current.buyer().hourly() ||
      OnDevice(baseline.best.fit) || memory.required_gib() == 0)
    return {};
  std::vector<int> cards;
  std::vector<const v1::Hardware*> cheaper;
  for (const int index : devices) {
    const Device& device =
        *current.estimator.catalog().bare_device(index).largest;
    const v1::Hardware& card = *device.entry;
    if (!device.is_card() || card.is_module() || card.id() == owned.id() ||
        device.memory.gib >= memory.required_gib() ||
        device.memory.gib + memory.available_gib() < memory.required_gib() ||
        !absl::EqualsIgnoreCase(card.vendor(), owned.vendor()) ||
        !ShopsIn(owned.segment(), card.segment()) ||
        std::ranges::any_of(cheaper, [&](const v1::Hardware* other) {
          return other->memory_gib() >= card.memory_gib() &&
                 other->bandwidth_gb_per_second() >=
                     card.bandwidth_gb_per_second();
        }))
      continue;
    cards.push_back(index);
    cheaper.push_back(&card);
  }
  return cards;
}

}  // namespace fitmatrix
