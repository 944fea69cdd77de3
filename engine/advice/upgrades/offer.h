// A purchase that is being considered as an upgrade.

#ifndef FITMATRIX_ENGINE_ADVICE_UPGRADES_OFFER_H_
#define FITMATRIX_ENGINE_ADVICE_UPGRADES_OFFER_H_

#include <cstdint>

#include "absl/strings/match.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/estimate/figures.h"
#include "engine/machine/cost.h"
#include "fitmatrix/v1/report.pb.h"

namespace fitmatrix {

struct Offer {
  double MarketedGib() const {
    return machine->Total(&v1::Hardware::memory_gib, device_count);
  }

  const PreparedMachine* machine = nullptr;
  int32_t device_count = 1;
  int quant = 0;  // What it is judged at.
  Figures figures;
  // These are set once it is priced.
  double cost = 0;        // As in v1::Upgrade.
  double total_cost = 0;  // Likewise.
  DevicePrice price;      // The terms of what is bought.
  v1::UpgradeKind kind = v1::UPGRADE_KIND_UNSPECIFIED;  // Set once picked.
};

inline bool KeepsVendor(const EvaluatedCell& current, const Offer& offer) {
  return absl::EqualsIgnoreCase(offer.machine->largest->entry->vendor(),
                                current.hardware().vendor());
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_UPGRADES_OFFER_H_
