#include "engine/machine/cost.h"

#include <algorithm>
#include <cstdint>

#include "catalog/base/units.h"
#include "engine/machine/host.h"

namespace fitmatrix {
namespace {

bool IsLessCurrent(const DevicePrice& price, const DevicePrice& other) {
  return price.outdated != other.outdated ? price.outdated
                                          : price.date < other.date;
}

// Whether the catalog's prices may stand in for a machine's own. One that is
// for rent is not for sale, unless it says at what price.
bool TakesCatalogPrices(const v1::Machine& offer) {
  return !offer.price_unknown() && offer.price_per_hour() == 0;
}

// A machine with no device is any computer of its size and speed, unless its
// processor is sold only as a system.
bool IsPlainHost(const Machine& machine) {
  return machine.is_host_alone() &&
         machine.largest->entry->price_kind() != v1::PRICE_KIND_SYSTEM &&
         TakesCatalogPrices(*machine.entry);
}

}  // namespace

ComparedCost MachineCost::For(const v1::Buyer& buyer) const {
  const bool doubted = devices.outdated && !buyer.trust_outdated_prices();
  if (buyer.hourly())
    return {.amount = per_hour, .doubted = doubted && !rented};
  return {.amount = buyer.whole_machine() ? total : devices.amount,
          .doubted = doubted};
}

void MachineCost::WriteTo(const v1::Buyer& buyer, int32_t machine_count,
                          double output_tokens_per_second,
                          v1::Cost* out) const {
  out->set_currency(buyer.currency());
  out->set_devices(machine_count * devices.amount);
  out->set_host(machine_count * host);
  out->set_total(machine_count * total);
  out->set_per_hour(machine_count * per_hour);
  out->set_per_million_output_tokens(output_tokens_per_second > 0
                                         ? out->per_hour() / 3600 /
                                               output_tokens_per_second * 1e6
                                         : 0);
  out->set_host_class(
      (host_class != nullptr ? *host_class : v1::HostClass::default_instance())
          .id());
  out->set_host_memory_gib(host_memory_gib);
  out->set_power_per_hour(machine_count * power_per_hour);
  out->set_rented(rented);
  out->set_condition(devices.condition);
}

double HostPriceUsd(const v1::HostClass& host, double memory_gib) {
  return host.price_usd() +
         (std::max(0.0, memory_gib - host.included_memory_gib()) *
          host.memory_usd_per_gib());
}

PriceList::PriceList(const v1::CatalogFile& catalog)
    : market_(catalog.market()) {
  for (const double gib : market_.host_memory_sizes_gib()) {
    spare_gib_.push_back(SpareHostGib(catalog, gib));
  }
}

DevicePrice PriceList::PriceOfOne(const Device& device, bool new_only) const {
  const v1::Hardware& entry = *device.entry;
  DevicePrice price = {.amount = entry.price_usd(),
                       .kind = entry.price_kind(),
                       .basis = entry.price_basis(),
                       .date = entry.price_date(),
                       .condition = entry.price_condition()};
  if (new_only && price.condition == v1::CONDITION_USED) {
    if (entry.new_price_usd() == 0) return {};
    price.amount = entry.new_price_usd();
    price.basis = v1::PRICE_BASIS_STREET;
    price.date = entry.new_price_date();
    price.condition = v1::CONDITION_NEW;
  }
  const bool at_launch = price.basis == v1::PRICE_BASIS_LAUNCH ||
                         price.basis == v1::PRICE_BASIS_APPROXIMATE_LAUNCH;
  price.outdated = price.amount > 0 &&
                   (price.basis == v1::PRICE_BASIS_OLD_STREET ||
                    (at_launch && price.date < market_.current_since_date()));
  price.needs_host =
      price.kind == v1::PRICE_KIND_UNSPECIFIED
          ? device.is_card()
          : price.kind == v1::PRICE_KIND_CARD && device.has_dedicated_memory();
  return price;
}

DevicePrice PriceList::PriceOf(const Machine& machine, int32_t device_count,
                               const v1::Buyer& buyer) const {
  const v1::Machine& offer = *machine.entry;
  if (offer.price() > 0) {
    const bool cards = offer.price_kind() == v1::PRICE_KIND_CARD;
    return {.amount = offer.price(),
            .kind = cards ? v1::PRICE_KIND_CARD : v1::PRICE_KIND_SYSTEM,
            .date = offer.price_date(),
            .needs_host = cards};
  }
  if (!TakesCatalogPrices(offer) || !PaysDollars(buyer)) return {};

  DevicePrice price =
      PriceOfOne(*machine.groups.front().device, buyer.new_only());
  price.amount *= machine.CountIn(machine.groups.front(), device_count);
  for (const LikeDevices& group : absl::MakeSpan(machine.groups).subspan(1)) {
    const DevicePrice one = PriceOfOne(*group.device, buyer.new_only());
    if (price.amount == 0 || one.amount == 0) return {};
    price.amount += one.amount * group.count;
    if (one.condition == v1::CONDITION_USED) price.condition = one.condition;
    if (!one.needs_host) {
      price.kind = one.kind;
      price.needs_host = false;
    }
    if (IsLessCurrent(one, price)) {
      price.basis = one.basis;
      price.date = one.date;
      price.outdated = one.outdated;
    }
  }
  return price;
}

void PriceList::PriceHost(const Machine& machine, int32_t device_count,
                          HostDemand demand, MachineCost& cost) const {
  const v1::Host& stated = machine.entry->host();
  if (stated.memory_gib() == 0 && demand.memory_step + 1 == memory_step_count())
    return;
  const double memory_gib =
      stated.memory_gib() > 0
          ? stated.memory_gib()
          : market_.host_memory_sizes_gib(demand.memory_step);
  const HostQuote quote = CheapestHost(
      machine, device_count, memory_gib,
      KnownOr(stated.bandwidth_gb_per_second(), demand.gb_per_second));
  if (quote.host_class == nullptr) return;
  cost.host_class = quote.host_class;
  cost.host_memory_gib =
      std::max(memory_gib, quote.host_class->included_memory_gib());
  cost.host = quote.usd;
}

HostQuote PriceList::CheapestHost(const Machine& machine, int32_t device_count,
                                  double memory_gib,
                                  double gb_per_second) const {
  const bool modules = machine.largest->entry->is_module();

  // More devices than a node or the largest host holds take several hosts.
  int32_t per_host = 1;
  for (const v1::HostClass& host : market_.hosts()) {
    if (host.takes_modules() == modules)
      per_host = std::max(per_host, host.max_device_count());
  }
  per_host = std::min({per_host, device_count, machine.links.devices_per_node});
  const int32_t host_count = (device_count + per_host - 1) / per_host;
  HostQuote cheapest;

  for (const v1::HostClass& host : market_.hosts()) {
    if (host.takes_modules() != modules || host.max_device_count() < per_host ||
        host.max_memory_gib() < memory_gib ||
        host.bandwidth_gb_per_second() < gb_per_second) {
      continue;
    }
    const double usd = host_count * HostPriceUsd(host, memory_gib);
    if (cheapest.host_class == nullptr || usd < cheapest.usd)
      cheapest = {.host_class = &host, .usd = usd};
  }
  return cheapest;
}

double PriceList::CostOfMoreCards(const MachineCost& cost,
                                  const Machine& machine, int32_t owned_count,
                                  int32_t device_count) const {
  const v1::HostClass* owned =
      CheapestHost(machine, owned_count, 0, 0).host_class;
  return (cost.devices.amount / device_count * (device_count - owned_count)) +
         (owned != nullptr && owned->max_device_count() < device_count
              ? cost.host
              : 0);
}

MachineCost PriceList::CostOf(const Machine& machine, int32_t device_count,
                              const v1::Buyer& buyer, HostDemand demand) const {
  MachineCost cost = {.devices = PriceOf(machine, device_count, buyer)};
  const bool priced = cost.devices.amount > 0;
  if (priced && !cost.devices.needs_host) {
    cost.total = cost.devices.amount;
  } else if (PaysDollars(buyer) && (priced || IsPlainHost(machine))) {
    if (!priced)
      demand.gb_per_second = machine.largest->entry->bandwidth_gb_per_second();
    PriceHost(machine, device_count, demand, cost);
    if (cost.host_class != nullptr)
      cost.total = cost.devices.amount + cost.host;
  }

  cost.per_hour = machine.entry->price_per_hour();
  cost.rented = cost.per_hour > 0;
  const double months =
      KnownOr(buyer.ownership_months(), market_.ownership_months());
  if (cost.rented || cost.total == 0 || months == 0) return cost;
  const double usual_per_kwh = PaysDollars(buyer) ? market_.usd_per_kwh() : 0;
  cost.power_per_hour =
      machine.Total(&v1::Hardware::power_watts, device_count) / 1000 *
      (buyer.has_price_per_kwh() ? buyer.price_per_kwh() : usual_per_kwh);
  cost.per_hour =
      (cost.total / (months * kHoursPerMonth)) + cost.power_per_hour;
  return cost;
}

}  // namespace fitmatrix
