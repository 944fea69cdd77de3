#include "engine/calibrate/cross_validate.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "engine/calibrate/accuracy.h"
#include "engine/calibrate/fit.h"
#include "engine/estimate/uncertainty.h"
#include "engine/request/custom_entries.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

constexpr int kDeviceFoldCount = 10;
constexpr int kModelFoldCount = 10;
constexpr double kRangeShare = 0.8;
constexpr size_t kLeastRowsForSpread = 15;
constexpr double kLeastSpread =
    1.08;  // Two sources differ by this on one setup.
// Every situation but the typical one is taken to be at least this much less
// sure, however well its few measurements happen to agree.
constexpr double kLeastWidening = 1.25;

const Profile& ProfileOf(const SpeedProfiles& profiles, const Trial& trial) {
  return profiles.Find(trial.engine(), trial.backend(), trial.generation());
}

double PredictWith(const SpeedProfiles& profiles, const Trial& trial) {
  return Runs(trial.fit()) ? trial.Predict(profiles) : 0;
}

// Predicts `trial` as if its model, and then its device, were barely described.
void PredictRoughly(const Estimator& estimator, const SpeedProfiles& profiles,
                    Prediction* prediction) {
  const Trial& trial = *prediction->trial;
  const v1::Model& model = *trial.cell().model->entry;
  const v1::Hardware& hardware = *trial.cell().device().entry;
  v1::Model sized;
  sized.set_parameter_count(model.parameter_count());
  sized.set_active_parameter_count(model.active_parameter_count());
  v1::Hardware bare;
  bare.set_vendor(hardware.vendor());
  bare.set_memory_gib(hardware.memory_gib());
  bare.set_bandwidth_gb_per_second(hardware.bandwidth_gb_per_second());
  CustomEntries custom;
  if (const auto added = custom.Add(estimator.catalog(), "model", sized);
      added.ok()) {
    Cell cell = trial.cell();
    cell.model = *added;
    cell.file_gib = 0;
    prediction->rough_model_value =
        PredictWith(profiles, Trial(estimator, trial.measurement(), cell));
  }
  if (const auto added = custom.Add(estimator.catalog(), "hardware", bare);
      added.ok()) {
    Cell cell = trial.cell();
    cell.machine = *added;
    prediction->rough_hardware_value =
        PredictWith(profiles, Trial(estimator, trial.measurement(), cell));
  }
}

Prediction PredictTrial(const SpeedProfiles& profiles, const Trial& trial) {
  if (!Runs(trial.fit())) return {.trial = &trial};
  const Profile& profile = ProfileOf(profiles, trial);
  return {
      .trial = &trial,
      .value = trial.Predict(profiles),
      .evidence = EvidenceOf(
          profile, absl::c_linear_search(profile.entry->measured_hardware(),
                                         trial.cell().device().entry->id()))};
}

void SetSpreads(const v1::Spreads& spreads,
                std::vector<Prediction>* predictions) {
  for (Prediction& each : *predictions) {
    each.spread =
        SpreadOf(spreads, each.trial->cell(), each.evidence, each.trial->fit());
  }
}

// A serving runtime's rows are by pair. Its models go by size, so that the same
// run under a sibling's name is left out too.
std::string ModelOrPairOf(const Trial& trial) {
  const v1::Model& model = *trial.cell().model->entry;
  if (!Runs(trial.fit()) || !trial.serves()) return model.id();
  return absl::StrCat("~", model.parameter_count() / 100'000'000, " ",
                      trial.cell().device().entry->id());
}

// Deals the names that `name_of` gives into folds, in alphabetical order.
std::vector<int> DealFolds(
    absl::Span<const Trial> trials, int fold_count,
    absl::FunctionRef<std::string(const Trial&)> name_of) {
  std::map<std::string, int> folds;
  for (const Trial& trial : trials) folds[name_of(trial)] = 0;
  int next = 0;
  for (auto& [name, fold] : folds) fold = next++ % fold_count;
  std::vector<int> dealt;
  for (const Trial& trial : trials) dealt.push_back(folds[name_of(trial)]);
  return dealt;
}

// Returns the ranges that hold four in five of `held_out`'s decode rows. A
// situation with too few rows to tell keeps its `known` one.
v1::Spreads FitSpreads(absl::Span<const Prediction> held_out,
                       const v1::Spreads& known) {
  using Speed = double Prediction::*;
  double least = kLeastSpread;
  const auto spread_of = [&](double fallback, auto chosen,
                             Speed speed = &Prediction::value,
                             Metric metric = Metric::kDecode) {
    std::vector<double> factors;
    for (const Prediction& each : held_out) {
      const Measurement& measured = each.trial->measurement();
      if (measured.trust != Trust::kControlled || measured.metric != metric ||
          each.*speed == 0 || !chosen(each)) {
        continue;
      }
      const double ratio = each.*speed / measured.value;
      factors.push_back(std::max(ratio, 1 / ratio));
    }
    const double spread = factors.size() < kLeastRowsForSpread
                              ? fallback
                              : Quantile(factors, kRangeShare);
    return std::round(1000 * std::max(least, spread)) / 1000;
  };
  const auto plain = [](const Prediction& each) {
    return IsPlain(*each.trial);
  };
  const auto ample = [&](const Prediction& each) {
    return plain(each) && !each.evidence.thin;
  };
  const auto thin = [&](const Prediction& each) {
    return plain(each) && each.evidence.thin;
  };
  v1::Spreads spreads;
  spreads.set_typical(spread_of(known.typical(), ample));
  spreads.set_measured_device(
      std::min(spreads.typical(), spread_of(known.measured_device(), ample,
                                            &Prediction::unseen_model_value)));
  least = 1 + (kLeastWidening * (spreads.typical() - 1));
  spreads.set_thin_evidence(spread_of(known.thin_evidence(), thin));
  spreads.set_several_users(
      spread_of(known.several_users(), [](const auto& each) {
        return each.trial->cell().options.concurrency() > 1;
      }));
  spreads.set_several_devices(
      spread_of(known.several_devices(), [](const auto& each) {
        const v1::Options& options = each.trial->cell().options;
        return options.device_count() > 1 && options.concurrency() == 1;
      }));
  spreads.set_offload(spread_of(known.offload(), [](const auto& each) {
    return each.trial->offloaded();
  }));
  spreads.set_rough_model(
      spread_of(known.rough_model(), plain, &Prediction::rough_model_value));
  spreads.set_rough_hardware(spread_of(known.rough_hardware(), plain,
                                       &Prediction::rough_hardware_value));
  spreads.set_traffic(spread_of(
      known.traffic(),
      [](const auto& each) { return !each.evidence.thin_under_traffic; },
      &Prediction::value, Metric::kTpot));
  least = kLeastSpread;
  spreads.set_speculation(spread_of(
      known.speculation(), [](const auto&) { return true; }, &Prediction::value,
      Metric::kGain));
  return spreads;
}

}  // namespace

std::vector<Prediction> CrossValidate(const Estimator& estimator,
                                      absl::Span<const Trial> trials) {
  const std::vector<int> by_device = DealFolds(
      trials, kDeviceFoldCount,
      [](const Trial& trial) { return trial.cell().device().entry->id(); });
  const std::vector<int> by_model =
      DealFolds(trials, kModelFoldCount, ModelOrPairOf);
  std::vector<Prediction> predictions(trials.size());
  std::vector<Prediction> unseen_models(trials.size());
  ParallelFor(kDeviceFoldCount + kModelFoldCount, [&](int64_t task) {
    const bool of_devices = task < kDeviceFoldCount;
    const std::vector<int>& folds = of_devices ? by_device : by_model;
    const int64_t fold = of_devices ? task : task - kDeviceFoldCount;
    // A fit takes seconds, so only the families that this fold predicts get
    // one.
    const auto predicts = [&](size_t i) {
      return folds[i] == fold &&
             !(of_devices && IsUnderTraffic(trials[i].measurement().metric));
    };
    std::set<std::string> families;
    for (size_t i = 0; i < trials.size(); ++i) {
      if (predicts(i) && Runs(trials[i].fit()))
        families.insert(trials[i].family());
    }
    std::vector<const Trial*> kept;
    for (size_t i = 0; i < trials.size(); ++i) {
      if (folds[i] != fold && trials[i].usable() &&
          families.contains(trials[i].family()))
        kept.push_back(&trials[i]);
    }
    v1::CatalogFile fitted;
    *fitted.mutable_speed_constants() =
        estimator.catalog().contents().speed_constants();
    *fitted.mutable_calibration() = FitProfiles(fitted, kept);
    const SpeedProfiles profiles(fitted);
    for (size_t i = 0; i < trials.size(); ++i) {
      if (!predicts(i)) continue;
      Prediction& prediction = (of_devices ? predictions : unseen_models)[i];
      prediction = PredictTrial(profiles, trials[i]);
      if (of_devices) PredictRoughly(estimator, profiles, &prediction);
    }
  });
  for (size_t i = 0; i < trials.size(); ++i) {
    const Prediction& unseen = unseen_models[i];
    if (trials[i].offloaded() || IsUnderTraffic(trials[i].measurement().metric))
      predictions[i] = unseen;
    if (unseen.evidence.measured)
      predictions[i].unseen_model_value = unseen.value;
  }
  SetSpreads(FitSpreads(predictions,
                        estimator.catalog().contents().calibration().spreads()),
             &predictions);
  return predictions;
}

std::vector<Prediction> PredictAsShipped(const Estimator& estimator,
                                         absl::Span<const Trial> trials) {
  std::vector<Prediction> predictions;
  for (const Trial& trial : trials) {
    predictions.push_back(
        PredictTrial(estimator.catalog().runtimes().profiles, trial));
  }
  SetSpreads(estimator.catalog().contents().calibration().spreads(),
             &predictions);
  return predictions;
}

v1::Calibration Calibrate(const Estimator& estimator,
                          absl::Span<const Trial> trials) {
  std::vector<const Trial*> all;
  for (const Trial& trial : trials) all.push_back(&trial);
  v1::Calibration calibration =
      FitProfiles(estimator.catalog().contents(), all);
  *calibration.mutable_spreads() =
      FitSpreads(CrossValidate(estimator, trials),
                 estimator.catalog().contents().calibration().spreads());
  return calibration;
}

}  // namespace fitmatrix
