#include "engine/answer/verdict.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/serving/replica.h"

namespace fitmatrix {

bool HurtsQuality(const v1::CatalogFile& catalog, const Cell& cell) {
  return catalog.quants(cell.quant).tier() == v1::QUALITY_TIER_LOW &&
         cell.model->quants[cell.quant].retention < 1;
}

v1::Verdict VerdictOf(const v1::CatalogFile& catalog, const Cell& cell,
                      const Figures& figures, bool saturated) {
  if (figures.fit == v1::FIT_TOO_LARGE) return v1::VERDICT_TOO_LARGE;
  if (!Runs(figures.fit)) return v1::VERDICT_UNSUPPORTED;
  if (saturated) return v1::VERDICT_SATURATED;
  if (IsTooSlow(catalog.workloads(cell.workload), figures))
    return v1::VERDICT_TOO_SLOW;
  if (HurtsQuality(catalog, cell)) return v1::VERDICT_LOW_QUALITY;
  if (figures.fit == v1::FIT_OFFLOAD) return v1::VERDICT_OFFLOAD;
  return figures.fit == v1::FIT_TIGHT ? v1::VERDICT_TIGHT
                                      : v1::VERDICT_RUNS_WELL;
}

v1::Verdict VerdictOf(const v1::CatalogFile& catalog, const Cell& cell,
                      const Figures& figures) {
  return VerdictOf(catalog, cell, figures,
                   cell.options.has_traffic() &&
                       figures.ttft_ms >= 1000 * kLongestWaitSeconds);
}

absl::string_view VerdictText(v1::Verdict verdict) {
  switch (verdict) {
    case v1::VERDICT_RUNS_WELL:
      return "Yes, it runs well";
    case v1::VERDICT_TIGHT:
      return "Yes, but it only just fits";
    case v1::VERDICT_OFFLOAD:
      return "Yes, with part of it in host memory";
    case v1::VERDICT_LOW_QUALITY:
      return "It runs, but this quant plainly hurts its quality";
    case v1::VERDICT_TOO_SLOW:
      return "It runs, but too slowly";
    case v1::VERDICT_SATURATED:
      return "No, it cannot keep up with that rate";
    case v1::VERDICT_TOO_LARGE:
      return "No, it does not fit";
    default:
      return "No, this setup is not supported";
  }
}

std::string OutcomeText(const v1::Evaluation& evaluation) {
  std::string pace = RateText(evaluation.speed().decode_tokens_per_second());
  if (evaluation.options().concurrency() > 1 || evaluation.has_serving())
    pace += " for each user";
  if (evaluation.fit() == v1::FIT_OFFLOAD) {
    absl::StrAppend(&pace, " with ",
                    GibText(evaluation.memory().host_needed_gib()),
                    " of host memory");
  }
  switch (evaluation.verdict()) {
    case v1::VERDICT_RUNS_WELL:
      return "runs well at " + pace;
    case v1::VERDICT_TIGHT:
      return "only just fits, and runs at " + pace;
    case v1::VERDICT_OFFLOAD:
      return "runs at " + pace;
    case v1::VERDICT_LOW_QUALITY:
      return absl::StrCat("runs at ", pace, ", but ", evaluation.quant(),
                          " plainly hurts its answers");
    case v1::VERDICT_TOO_SLOW:
      return "is too slow, at " + pace;
    case v1::VERDICT_SATURATED:
      return "cannot keep up with the requests";
    case v1::VERDICT_TOO_LARGE:
      return "does not fit";
    default:
      return "is not supported";
  }
}

std::string ReasonText(const v1::Reason& reason) {
  return absl::StrCat(reason.message(),
                      absl::EndsWith(reason.message(), ".") ? "" : ".");
}

std::string VerdictLine(const v1::Evaluation& evaluation) {
  if (evaluation.has_reason()) return ReasonText(evaluation.reason());
  return absl::StrCat("At ", evaluation.quant(), " it ",
                      OutcomeText(evaluation), ".");
}

}  // namespace fitmatrix
