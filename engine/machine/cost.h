// What a machine costs to buy, and to have for an hour. docs/prices.md gives
// the rules in words.

#ifndef FITMATRIX_ENGINE_MACHINE_COST_H_
#define FITMATRIX_ENGINE_MACHINE_COST_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/machine/machine.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/machine.pb.h"

namespace fitmatrix {

// The price of a machine's devices, or of the system that they are sold as.
struct DevicePrice {
  double amount = 0;  // In the buyer's currency. 0: not known.
  v1::PriceKind kind = v1::PRICE_KIND_UNSPECIFIED;
  // Of unlike devices, these two are those of the least current price.
  v1::PriceBasis basis = v1::PRICE_BASIS_UNSPECIFIED;
  absl::string_view date;
  v1::Condition condition = v1::CONDITION_UNSPECIFIED;
  bool outdated = false;
  bool needs_host = false;  // Whether it leaves out the computer.
};

// What a run asks of a host that has yet to be bought.
struct HostDemand {
  int memory_step = 0;       // From PriceList::MemoryStepFor().
  double gb_per_second = 0;  // What its speed relies on: 0 without offload.
};

// The amount by which a buyer compares machines.
struct ComparedCost {
  double amount = 0;  // 0: not known.
  // Whether it rests on an outdated price that the buyer does not trust.
  bool doubted = false;
};

// As v1::Cost.
struct MachineCost {
  ComparedCost For(const v1::Buyer& buyer) const;
  // Overwrites `out` with the cost of `machine_count` such machines, which give
  // `output_tokens_per_second` between them.
  void WriteTo(const v1::Buyer& buyer, int32_t machine_count,
               double output_tokens_per_second, v1::Cost* out) const;

  DevicePrice devices;
  const v1::HostClass* host_class = nullptr;  // Null if no host is priced.
  double host_memory_gib = 0;                 // Of each such host.
  double host = 0;
  double total = 0;
  double per_hour = 0;
  double power_per_hour = 0;
  bool rented = false;
};

// The computers around a machine's cards, in dollars.
struct HostQuote {
  const v1::HostClass* host_class = nullptr;  // Null if none will do.
  double usd = 0;                             // Of them all.
};

// The price of one computer of class `host`, with `memory_gib`.
double HostPriceUsd(const v1::HostClass& host, double memory_gib);

// Immutable. A buyer's currency must be in upper case, and not empty.
class PriceList {
 public:
  // `catalog` must outlive it.
  explicit PriceList(const v1::CatalogFile& catalog);

  // Returns the index of the smallest host memory on sale that has `needed_gib`
  // to spare. The last step stands for more than any has.
  int MemoryStepFor(double needed_gib) const {
    int step = 0;
    while (step + 1 < memory_step_count() && spare_gib_[step] < needed_gib)
      ++step;
    return step;
  }
  int memory_step_count() const {
    return static_cast<int>(spare_gib_.size()) + 1;
  }

  // In both, `device_count` must be the machine's own, unless it is bare.
  DevicePrice PriceOf(const Machine& machine, int32_t device_count,
                      const v1::Buyer& buyer) const;
  MachineCost CostOf(const Machine& machine, int32_t device_count,
                     const v1::Buyer& buyer, HostDemand demand) const;

  // What it takes to go from `owned_count` of the machine's like cards to the
  // `device_count` that `cost` is for: the cards, and a larger computer if the
  // cheapest for those owned does not hold so many.
  double CostOfMoreCards(const MachineCost& cost, const Machine& machine,
                         int32_t owned_count, int32_t device_count) const;

  // The cheapest that hold the devices, and each have this memory.
  HostQuote CheapestHost(const Machine& machine, int32_t device_count,
                         double memory_gib, double gb_per_second) const;

 private:
  DevicePrice PriceOfOne(const Device& device, bool new_only) const;
  void PriceHost(const Machine& machine, int32_t device_count,
                 HostDemand demand, MachineCost& cost) const;

  const v1::Market& market_;
  std::vector<double> spare_gib_;  // Of each of its host memory sizes.
};

inline bool PaysDollars(const v1::Buyer& buyer) {
  return absl::string_view(buyer.currency()) == "USD";
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_MACHINE_COST_H_
