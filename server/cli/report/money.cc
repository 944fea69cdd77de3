#include "server/cli/report/money.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "catalog/base/enum_word.h"
#include "catalog/base/format.h"

namespace fitmatrix {
namespace {

// What follows an amount. `Priced` is a v1::Hardware or a v1::Evaluation.
template <typename Priced>
std::string PriceTerms(const Priced& priced, v1::Condition condition,
                       int device_count) {
  std::string words;
  const char* used = condition == v1::CONDITION_USED ? " used" : "";
  if (priced.price_kind() == v1::PRICE_KIND_CARD && device_count > 1) {
    absl::StrAppend(&words, " for ", device_count, used, " cards");
  } else if (priced.price_kind() != v1::PRICE_KIND_UNSPECIFIED) {
    absl::StrAppend(&words, used, " ", EnumWord(priced.price_kind()));
  }
  const std::string sort =
      priced.price_basis() == v1::PRICE_BASIS_APPROXIMATE_LAUNCH
          ? "approx. launch"
          : EnumInWords(priced.price_basis());
  const std::string& date = priced.price_date();
  if (!sort.empty()) absl::StrAppend(&words, ", ", sort);
  absl::StrAppend(&words, sort.empty() || date.empty() ? ", " : " ",
                  date.empty() ? "undated" : date);
  return words;
}

// A server from before there were costs gives only dollars.
std::string AmountText(double amount, double usd, const v1::Cost& cost) {
  return cost.currency().empty() ? MoneyText(usd, "USD")
                                 : MoneyText(amount, cost.currency());
}

}  // namespace

std::string PriceInWords(const v1::Hardware& device) {
  if (device.price_usd() <= 0) return "";
  return DollarsText(device.price_usd()) +
         PriceTerms(device, device.price_condition(), 1);
}

std::string PriceInWords(const v1::Evaluation& cell) {
  const v1::Cost& cost = cell.cost();
  if (cost.devices() <= 0 && cell.price_usd() <= 0) return "";
  return AmountText(cost.devices(), cell.price_usd(), cost) +
         PriceTerms(cell, cost.condition(), cell.options().device_count());
}

std::string TotalInWords(const v1::Cost& cost) {
  if (cost.host() <= 0) return "";
  const auto money = [&](double amount) {
    return MoneyText(amount, cost.currency());
  };
  return absl::StrCat(money(cost.total()),
                      cost.devices() > 0
                          ? absl::StrCat(" = ", money(cost.devices()), " + ",
                                         money(cost.host()))
                          : "",
                      " for a computer with ", cost.host_memory_gib(), " GiB");
}

std::string HourlyCostInWords(const v1::Cost& cost) {
  if (cost.per_hour() <= 0) return "";
  return absl::StrCat(MoneyText(cost.per_hour(), cost.currency()),
                      cost.rented() ? "/h to rent" : "/h to own");
}

std::string ComparedCostInWords(const v1::Evaluation& cell,
                                const v1::Buyer& buyer) {
  const v1::Cost& cost = cell.cost();
  if (buyer.hourly()) return HourlyCostInWords(cost);
  std::string words =
      buyer.whole_machine() && cost.total() <= 0 ? "" : PriceInWords(cell);
  if (buyer.whole_machine() && cost.host() > 0) {
    words = absl::StrCat(MoneyText(cost.total(), cost.currency()), " with a ",
                         cost.host_memory_gib(), " GiB host",
                         words.empty() ? "" : "; ", words);
  }
  if (!cost.rented()) return words;
  return absl::StrCat(words, words.empty() ? "" : "; ",
                      HourlyCostInWords(cost));
}

std::string CostInWords(const v1::Upgrade& upgrade) {
  const v1::Evaluation& cell = upgrade.evaluation();
  const v1::Cost& cost = cell.cost();
  if (upgrade.cost() > 0 && upgrade.cost() == cost.per_hour())
    return HourlyCostInWords(cost);
  if (upgrade.kind() == v1::UPGRADE_KIND_MIXED_PAIR)
    return MoneyText(upgrade.cost(), cost.currency()) + " for the added card";
  if (std::max(upgrade.cost(), upgrade.total_cost()) == cost.total() &&
      cost.host() > 0)
    return TotalInWords(cost);
  // The buyer may have some of the devices already, and may need a larger host.
  const double each = cost.devices() / cell.options().device_count();
  if (each > 0 && std::abs(std::remainder(upgrade.cost(), each)) > 0.01) {
    return MoneyText(upgrade.cost(), cost.currency()) +
           " with the larger computer that it needs";
  }
  int count = cell.options().device_count();
  if (cost.devices() > 0)
    count =
        static_cast<int>(std::lround(count * upgrade.cost() / cost.devices()));
  const bool adds_one = count == 1 && cell.options().device_count() > 1;
  return absl::StrCat(adds_one ? "one more " : "",
                      AmountText(upgrade.cost(), upgrade.cost_usd(), cost),
                      PriceTerms(cell, cost.condition(), count));
}

}  // namespace fitmatrix
