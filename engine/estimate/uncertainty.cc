#include "engine/estimate/uncertainty.h"

#include <algorithm>
#include <cmath>

#include "catalog/base/units.h"
#include "engine/estimate/drafter.h"

namespace fitmatrix {

SpeedEvidence EvidenceOf(const Profile& profile, bool measured) {
  const v1::SpeedProfile& entry = *profile.entry;
  const auto few = [&](int32_t count) {
    return entry.generation().empty() || count < kAmpleMeasurementCount;
  };
  return {.measured = measured,
          .thin = few(entry.measurement_count() +
                      entry.serving_measurement_count()),
          .thin_under_traffic = few(entry.serving_measurement_count())};
}

bool IsUnmeasuredServing(const RunConfig& config,
                         const DeviceRuntime& runtime) {
  return config.cell.options.has_traffic() &&
         (config.parallel.pipeline > 1 || config.parallel.attention_data > 1 ||
          config.speculates() ||
          EvidenceOf(*runtime.profile, false).thin_under_traffic);
}

v1::Basis BasisOf(const RunConfig& config, const DeviceRuntime& runtime) {
  const Cell& cell = config.cell;
  if (cell.machine->HasRates(&PeakRates::rough) ||
      !cell.model->entry->has_layout() || AssumesMtp(cell)) {
    return v1::BASIS_ROUGH;
  }
  if (SpansNodes(cell) || IsUnmeasuredServing(config, runtime))
    return v1::BASIS_EXTRAPOLATED;
  if (runtime.measured) return v1::BASIS_MEASURED_DEVICE;
  return EvidenceOf(*runtime.profile, false).thin ? v1::BASIS_EXTRAPOLATED
                                                  : v1::BASIS_SIMILAR_DEVICES;
}

double SpreadOf(const v1::Spreads& spreads, const Cell& cell,
                SpeedEvidence evidence, v1::Fit fit) {
  const auto variance_of = [](double spread) {
    return spread > 1 ? (spread - 1) * (spread - 1) : 0;
  };
  const double typical = variance_of(spreads.typical());
  double variance =
      evidence.measured ? variance_of(spreads.measured_device()) : typical;
  const auto widen = [&](bool applies, double spread) {
    if (applies) variance += std::max(0.0, variance_of(spread) - typical);
  };
  const bool loaded = cell.options.has_traffic();
  if (loaded)
    variance = variance_of(KnownOr(spreads.traffic(), spreads.thin_evidence()));
  widen((loaded ? evidence.thin_under_traffic : evidence.thin) ||
            SpansNodes(cell),
        spreads.thin_evidence());
  widen(!loaded && cell.options.concurrency() > 1, spreads.several_users());
  widen(!loaded && cell.options.device_count() > 1, spreads.several_devices());
  widen(fit == v1::FIT_OFFLOAD, spreads.offload());
  widen(!cell.model->entry->has_layout(), spreads.rough_model());
  widen(cell.machine->HasRates(&PeakRates::rough), spreads.rough_hardware());
  if (cell.options.has_speculation())
    variance += variance_of(KnownOr(spreads.speculation(), spreads.typical()));
  return 1 + std::sqrt(variance);
}

}  // namespace fitmatrix
