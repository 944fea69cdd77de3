#include "engine/calibrate/trial.h"

#include <string>
#include <vector>

#include "catalog/base/status.h"
#include "engine/answer/run.h"
#include "engine/answer/runtime_choice.h"
#include "engine/estimate/formula.h"
#include "engine/estimate/run_config.h"
#include "engine/request/custom_entries.h"
#include "engine/request/resolve.h"

namespace fitmatrix {

Trial::Trial(const Estimator& estimator, const Measurement& measurement,
             const Cell& cell)
    : catalog_(&estimator.catalog()),
      measurement_(&measurement),
      cell_(cell),
      fit_(estimator.Estimate(cell).fit),
      choice_(ChooseRuntime(*catalog_, cell)) {
  if (!Runs(fit_)) return;
  terms_ = DescribeModelTerms(RunConfig(*catalog_, cell_, *choice_.runtime));
  if (IsUnderTraffic(measurement.metric)) {
    constexpr int kOverloadRatio = 4;
    const RunConfig config(*catalog_, cell_, *choice_.runtime);
    overloaded_ = cell_.options.concurrency() >=
                  kOverloadRatio *
                      SolvedRun(config, choice_).AsServer().Solve().max_running;
  }
  if (measurement.metric != Metric::kGain) return;
  Cell base = cell;
  base.StopSpeculating();
  base_terms_ =
      DescribeModelTerms(RunConfig(*catalog_, base, *choice_.runtime));
}

bool Trial::offloaded() const { return cell_.placed_by_hand(); }

bool Trial::usable() const {
  return Runs(fit_) && !cell_.machine->mixed &&
         (fit_ != v1::FIT_OFFLOAD || offloaded());
}

const std::string& Trial::engine() const {
  return catalog_->contents().runtimes(choice_.runtime->stack.engine).id();
}

const std::string& Trial::backend() const {
  return catalog_->runtimes().backends[choice_.runtime->backend];
}

const std::string& Trial::generation() const {
  return cell_.device().architecture->generation();
}

bool Trial::serves() const {
  return catalog_->contents()
      .runtimes(choice_.runtime->stack.engine)
      .rules()
      .has_server();
}

double Trial::Predict(const SpeedProfiles& profiles) const {
  std::vector<SpeedConstants> constants;
  for (const LikeDevices& group : cell_.machine->groups) {
    constants.push_back(
        profiles
            .Find(engine(), backend(), group.device->architecture->generation())
            .constants);
  }
  return PredictOn(constants);
}

double Trial::PredictOn(absl::Span<const SpeedConstants> constants) const {
  if (IsUnderTraffic(measurement_->metric)) {
    const RunConfig config(*catalog_, cell_, *choice_.runtime);
    const SteadyState state =
        SolvedRun(config, choice_, constants.data()).AsServer().Solve();
    return 1000 * (measurement_->metric == Metric::kTpot ? state.tpot_s
                                                         : state.ttft_s);
  }
  const DeviceTerms device = DescribeDeviceTerms(
      *catalog_, *cell_.machine, choice_, cell_.quant, constants);
  const StageList stages = DescribeStages(*cell_.machine, *choice_.runtime);
  const Solution solution = Solve(terms_, device, stages);
  if (measurement_->metric == Metric::kPrefill)
    return terms_.prefill.token_count / solution.prompt.total_s;
  return solution.decode_tokens_per_second /
         (measurement_->metric == Metric::kGain
              ? Solve(base_terms_, device, stages).decode_tokens_per_second
              : 1);
}

absl::StatusOr<std::vector<Trial>> MakeTrials(
    const Estimator& estimator, absl::Span<const Measurement> measurements,
    CustomEntries& machines) {
  std::vector<Trial> trials;

  for (const Measurement& measurement : measurements) {
    const absl::StatusOr<Cell> cell =
        ResolveCell(estimator.catalog(), measurement.request, &machines);
    if (!cell.ok()) return InField(measurement.origin, cell.status());
    trials.emplace_back(estimator, measurement, *cell);
  }
  return trials;
}

}  // namespace fitmatrix
