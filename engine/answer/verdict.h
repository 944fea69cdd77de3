// The one verdict on a cell, and its words. A fit speaks of memory alone.

#ifndef FITMATRIX_ENGINE_ANSWER_VERDICT_H_
#define FITMATRIX_ENGINE_ANSWER_VERDICT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "engine/estimate/figures.h"
#include "engine/request/cell.h"
#include "fitmatrix/v1/catalog_file.pb.h"
#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// As v1::Evaluation::too_slow.
inline bool IsTooSlow(const v1::Workload& workload, const Figures& figures) {
  return Runs(figures.fit) &&
         figures.decode_tokens_per_second < workload.usable_tokens_per_second();
}

// Whether the cell's quant plainly hurts its model's answers. The one that a
// model was released in does not. The cell's machine is not read.
bool HurtsQuality(const v1::CatalogFile& catalog, const Cell& cell);

// `figures` are the cell's. `saturated` is as in v1::Serving.
v1::Verdict VerdictOf(const v1::CatalogFile& catalog, const Cell& cell,
                      const Figures& figures, bool saturated);

// The same for a search, which has only figures: under traffic, a wait of an
// hour or more counts as saturated.
v1::Verdict VerdictOf(const v1::CatalogFile& catalog, const Cell& cell,
                      const Figures& figures);

// Whether it runs fast enough to use.
constexpr bool IsUsable(v1::Verdict verdict) {
  return verdict <= v1::VERDICT_LOW_QUALITY;
}

// Whether it does so at a sound quant too.
constexpr bool IsGood(v1::Verdict verdict) {
  return verdict <= v1::VERDICT_OFFLOAD;
}

// The answer to "can it run?", such as "Yes, it runs well".
absl::string_view VerdictText(v1::Verdict verdict);

// What the model does, to follow "it": "runs well at 42 tok/s", "does not fit".
// It names any host memory that offload takes.
std::string OutcomeText(const v1::Evaluation& evaluation);

// The message of `reason` as a sentence, with its full stop.
std::string ReasonText(const v1::Reason& reason);

// The verdict and its reason, as a line of its own.
std::string VerdictLine(const v1::Evaluation& evaluation);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ANSWER_VERDICT_H_
