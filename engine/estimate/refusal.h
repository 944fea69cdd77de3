// Why a cell does not run.

#ifndef FITMATRIX_ENGINE_ESTIMATE_REFUSAL_H_
#define FITMATRIX_ENGINE_ESTIMATE_REFUSAL_H_

#include "engine/estimate/formula.h"
#include "engine/estimate/run_config.h"
#include "engine/request/cell.h"
#include "engine/runtime/select.h"
#include "fitmatrix/v1/evaluation.pb.h"

namespace fitmatrix {

// Returns why `config` can run on no device, or else REASON_CODE_UNSPECIFIED.
v1::ReasonCode RefusalOf(const RunConfig& config);

inline bool IsRefused(const RunConfig& config) {
  return RefusalOf(config) != v1::REASON_CODE_UNSPECIFIED;
}

// Returns the least host memory that a run which is too large would need: for
// its placement, if that was by hand, and else with no headroom.
float LeastHostGib(const ModelTerms& model, const Solution& solution);

// Each of these overwrites `reason`.

// For a cell whose device has no runtime. It gives the most fundamental cause:
// the runtime on this hardware, then the model, then the quant and options.
void ExplainNoRuntime(const PreparedCatalog& catalog, const Cell& cell,
                      const RuntimeChoice& choice, v1::Reason* reason);

// REQUIRES: IsRefused(config).
void ExplainRefusal(const RunConfig& config, v1::Reason* reason);

// For a run that the formula found too large or unsupported.
void ExplainFit(const Machine& machine, const ModelTerms& model,
                const DeviceMemory& device, const Solution& solution,
                v1::Reason* reason);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_REFUSAL_H_
