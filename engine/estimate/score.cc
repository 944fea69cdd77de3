#include "engine/estimate/score.h"

#include <algorithm>
#include <cmath>

#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

// More than the rounding of the score's few operations can add.
constexpr float kRoundingSlack = 1.00001F;

// With a lossless cache. That is the best case whatever the cell's cache type,
// since a runtime may insist on another.
float QualityPart(const Cell& cell) {
  return cell.model->quality[cell.workload] *
         cell.model->quants[cell.quant].retention;
}

float PublishedRetention(const PreparedCatalog& catalog, const Cell& cell,
                         bool published) {
  return published || cell.file_gib > 0
             ? 1
             : Narrow(catalog.contents().scoring().unpublished_retention());
}

// All but `stack` and `usability`.
ScoreInputs InputsOfAnyRuntime(const PreparedCatalog& catalog,
                               const Cell& cell) {
  const v1::Scoring& scoring = catalog.contents().scoring();
  const v1::Workload& workload = catalog.contents().workloads(cell.workload);
  // Below the usable speed the score follows speed alone, which would favour
  // the smallest quant. So a worse one has to be faster to count as usable.
  const double retention = cell.model->quants[cell.quant].retention;
  return {
      .weights = catalog.score_weights(cell.options.mode()),
      .quality = QualityPart(cell),
      .tight_fit = Narrow(scoring.tight_fit()),
      .offload_fit = Narrow(scoring.offload_fit()),
      .comfortable_share = Narrow(scoring.comfortable_memory_share()),
      .usable_tokens_per_second = Narrow(workload.usable_tokens_per_second() /
                                         std::max(retention * retention, 0.1)),
      .target_tokens_per_second = Narrow(workload.target_tokens_per_second()),
      .usable_ttft_s = Narrow(workload.usable_ttft_ms() / 1000),
      .target_ttft_s = Narrow(workload.target_ttft_ms() / 1000)};
}

}  // namespace

float ContextRetention(const RunConfig& config) {
  const double limit = config.model().entry->max_context_tokens();
  const double wanted = config.catalog.contents()
                            .workloads(config.cell.workload)
                            .context_tokens();
  // Half the context keeps 84% of the score, and a sixteenth keeps half.
  return limit > 0 && limit < wanted
             ? Narrow(std::sqrt(std::sqrt(limit / wanted)))
             : 1;
}

ScoreInputs DescribeScoreInputs(const RunConfig& config) {
  ScoreInputs inputs = InputsOfAnyRuntime(config.catalog, config.cell);
  inputs.quality *= Narrow(config.cache_type.quality_retention());
  // Several users are being served, whatever the mode.
  const double serving_share = std::max<double>(
      inputs.weights.serving_share,
      config.cell.options.has_traffic() ? 1 : 1 - (1.0 / config.slot_count));
  inputs.stack = Narrow(config.engine.ease() +
                        (serving_share * (config.engine.serving_readiness() -
                                          config.engine.ease())));
  inputs.usability =
      PublishedRetention(config.catalog, config.cell, config.file.published) *
      ContextRetention(config);
  return inputs;
}

ScoreInputs DescribeBestScoreInputs(const PreparedCatalog& catalog,
                                    const Cell& cell) {
  ScoreInputs inputs = InputsOfAnyRuntime(catalog, cell);
  inputs.stack = 1;
  inputs.usability =
      kRoundingSlack *
      PublishedRetention(catalog, cell,
                         cell.model->quants[cell.quant].published);
  return inputs;
}

float ScoreCeiling(const PreparedCatalog& catalog, const Cell& cell) {
  const float weight = catalog.score_weights(cell.options.mode()).quality;
  return 100 * kRoundingSlack * ((weight * QualityPart(cell)) + (1 - weight)) *
         PublishedRetention(catalog, cell,
                            cell.model->quants[cell.quant].published);
}

}  // namespace fitmatrix
