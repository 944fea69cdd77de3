#include "engine/advice/upgrades/quotes.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fitmatrix {
namespace {

// Each is 24 bytes a device or candidate.
constexpr size_t kRememberedDeviceTables = 512;
constexpr size_t kRememberedCandidateTables = 128;

// `figures_at(cell)` returns a function from an offer's index to its figures.
template <typename FiguresAt>
void JudgeOffers(const Baseline& baseline, std::vector<Offer>& offers,
                 const FiguresAt& figures_at) {
  for (Cell cell : {baseline.preferred, baseline.portable}) {
    cell.machine = nullptr;
    const auto figures_of = figures_at(cell);
    for (size_t i = 0; i < offers.size(); ++i) {
      if (offers[i].figures.fit != v1::FIT_UNSUPPORTED) continue;
      offers[i].quant = cell.quant;
      offers[i].figures = figures_of(i);
    }
    if (baseline.portable.quant == baseline.preferred.quant) break;
  }
}

}  // namespace

Quotes::Quotes(const Estimator* estimator)
    : estimator_(estimator),
      on_every_device_(kRememberedDeviceTables),
      on_every_candidate_(kRememberedCandidateTables) {}

std::vector<Offer> Quotes::ForDevices(const Baseline& baseline,
                                      const std::vector<int>& devices,
                                      int32_t count) {
  std::vector<Offer> offers;
  offers.reserve(devices.size());
  for (const int device : devices) {
    offers.push_back({.machine = &estimator_->catalog().bare_device(device),
                      .device_count = count});
  }
  JudgeOffers(baseline, offers, [&](Cell& cell) {
    cell.options.set_device_count(count);
    const std::vector<Figures>& table = on_every_device_.Get(
        cell, [&] { return estimator_->EstimateOnEveryDevice(cell); });
    return [&](size_t i) { return table[devices[i]]; };
  });
  return offers;
}

std::vector<Offer> Quotes::ForCandidates(const Baseline& baseline) {
  std::vector<Offer> offers;
  offers.reserve(baseline.cell.buyer->candidates.size());
  for (const PreparedMachine* machine : baseline.cell.buyer->candidates) {
    offers.push_back(
        {.machine = machine, .device_count = machine->own_device_count});
  }
  JudgeOffers(baseline, offers, [&](Cell& cell) {
    cell.options.clear_device_count();
    const std::vector<Figures>& table = on_every_candidate_.Get(cell, [&] {
      std::vector<Figures> figures;
      Cell there = cell;
      for (const Offer& offer : offers) {
        there.MoveTo(*offer.machine, 1);
        figures.push_back(estimator_->Estimate(there));
      }
      return figures;
    });
    return [&](size_t i) { return table[i]; };
  });
  return offers;
}

}  // namespace fitmatrix
