#include "engine/answer/run.h"

#include <cmath>
#include <cstdint>

#include "catalog/base/units.h"
#include "engine/estimate/memory_share.h"
#include "engine/estimate/refusal.h"

namespace fitmatrix {

SolvedRun::SolvedRun(const RunConfig& run, const RuntimeChoice& choice,
                     const SpeedConstants* fitted)
    : config(run),
      constants(fitted != nullptr ? *fitted
                                  : choice.runtime->profile->constants),
      model(DescribeModelTerms(config)),
      device(DescribeDeviceTerms(config.catalog, *config.cell.machine, choice,
                                 config.cell.quant,
                                 {fitted, fitted != nullptr ? 1U : 0U})),
      stages(DescribeStages(*config.cell.machine, *choice.runtime)),
      unclaimed_share(
          LimitToStatedShare(config, model.memory, device.memory, stages)),
      solution(Solve(model, device, stages)) {}

void SolvedRun::Load() {
  if (!config.cell.options.has_traffic() || !Runs(fit())) return;
  serving = AsServer().Solve();
  static_cast<Performance&>(solution) = Judge(
      model, device.kernel_retention, solution.footprint,
      solution.placement.fit, Narrow(serving->tpot_s), Narrow(serving->ttft_s));
}

Figures SolvedRun::Gist() const {
  Figures figures = GistOf(model, solution);
  if (serving.has_value())
    figures.user_count = Narrow(serving->requests_per_second *
                                config.tokens.output * serving->tpot_s);
  return figures;
}

StepTime SolvedRun::TypicalStep() const {
  if (!serving.has_value()) return solution.step;
  return AsServer().TimeOf({.sequence_count = static_cast<int32_t>(
                                std::ceil(serving->running_count))});
}

Figures EstimateUnder(const PreparedCatalog& catalog, const Cell& cell,
                      const RuntimeChoice& choice) {
  if (choice.runtime == nullptr) return {};
  const RunConfig config(catalog, cell, *choice.runtime);
  if (IsRefused(config)) return {};
  SolvedRun run(config, choice);
  run.Load();
  return run.Gist();
}

}  // namespace fitmatrix
