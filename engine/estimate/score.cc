#include "engine/estimate/score.h"

#include <algorithm>
#include <cmath>

#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

float QualityPart(const PreparedCatalog& catalog, const Cell& cell) {
  return cell.model->quality[cell.workload] *
         cell.model->quants[cell.quant].retention *
         Narrow(catalog.contents()
                    .cache_types(cell.cache_type)
                    .quality_retention());
}

float PublishedRetention(const PreparedCatalog& catalog, const Cell& cell,
                         bool published) {
  return published || cell.file_gib > 0
             ? 1
             : Narrow(catalog.contents().scoring().unpublished_retention());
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
  const v1::Scoring& scoring = config.catalog.contents().scoring();
  const v1::Workload& workload =
      config.catalog.contents().workloads(config.cell.workload);
  const ScoreWeights& weights =
      config.catalog.score_weights(config.cell.options.mode());
  const float usability =
      PublishedRetention(config.catalog, config.cell, config.file.published) *
      ContextRetention(config);
  // Several users are being served, whatever the mode.
  const double serving_share = std::max<double>(
      weights.serving_share,
      config.cell.options.has_traffic() ? 1 : 1 - (1.0 / config.slot_count));
  // Below the usable speed the score follows speed alone, which would favour
  // the smallest quant. So a worse one has to be faster to count as usable.
  const double retention = config.model().quants[config.cell.quant].retention;
  return {
      .weights = weights,
      .quality = QualityPart(config.catalog, config.cell),
      .stack = Narrow(config.engine.ease() +
                      (serving_share * (config.engine.serving_readiness() -
                                        config.engine.ease()))),
      .usability = usability,
      .tight_fit = Narrow(scoring.tight_fit()),
      .offload_fit = Narrow(scoring.offload_fit()),
      .comfortable_share = Narrow(scoring.comfortable_memory_share()),
      .usable_tokens_per_second = Narrow(workload.usable_tokens_per_second() /
                                         std::max(retention * retention, 0.1)),
      .target_tokens_per_second = Narrow(workload.target_tokens_per_second()),
      .usable_ttft_s = Narrow(workload.usable_ttft_ms() / 1000),
      .target_ttft_s = Narrow(workload.target_ttft_ms() / 1000)};
}

float ScoreCeiling(const PreparedCatalog& catalog, const Cell& cell) {
  // More than the rounding of the score's few operations can add.
  constexpr float kRoundingSlack = 1.00001F;
  const float weight = catalog.score_weights(cell.options.mode()).quality;
  return 100 * kRoundingSlack *
         ((weight * QualityPart(catalog, cell)) + (1 - weight)) *
         PublishedRetention(catalog, cell,
                            cell.model->quants[cell.quant].published);
}

}  // namespace fitmatrix
