// The one formula. Evaluate, the sweep, the advice and the calibration all take
// the steps of Solve(), so they cannot disagree.
//
// A model and a machine each reduce once to a few floats, and a cell is
// branch-free arithmetic on the two: + - x /, min, max, sqrt and selects. That
// lets the compiler vectorise it across devices, and each of those operations
// rounds alike on every instruction set. Knowledge of attention kinds, quant
// mixes and runtimes belongs in the Describe functions, not in the inline ones.

#ifndef FITMATRIX_ENGINE_ESTIMATE_FORMULA_H_
#define FITMATRIX_ENGINE_ESTIMATE_FORMULA_H_

#include <cstdint>

#include "engine/estimate/decode.h"
#include "engine/estimate/figures.h"
#include "engine/estimate/interconnect.h"
#include "engine/estimate/layer_split.h"
#include "engine/estimate/memory.h"
#include "engine/estimate/offload.h"
#include "engine/estimate/placement.h"
#include "engine/estimate/prefill.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/score.h"
#include "engine/runtime/prepared_machine.h"
#include "engine/runtime/select.h"

namespace fitmatrix {

// The model's half of a cell: one model at one quant, on one runtime, for one
// workload and device count.
struct ModelTerms {
  MemoryDemand memory;
  Offloadable offloadable;
  DecodeWork decode;
  PrefillWork prefill;
  // The prompts that are prefilled before a user's first token, on average.
  // Those that arrive together are taken in turn.
  float prompts_awaited;
  ScoreInputs score;
};

// REQUIRES: RefusalOf(config) finds nothing.
ModelTerms DescribeModelTerms(const RunConfig& config);

// The machine's half, running one quant through one runtime. Unlike devices
// reduce to one, whose times are theirs weighted by their shares of the memory,
// and so nearly of the layers. It holds nothing but floats, so that a sweep can
// lay many side by side.
struct DeviceTerms {
  DeviceMemory memory;
  DecodeCosts decode;
  PrefillCosts prefill;
  LinkOptions links;
  float kernel_retention;  // Of the score: below 1 on a fallback kernel, or a
                           // runtime that does not suit the device.
};

// `fitted`, if given, replace the constants of the devices' own profiles: one
// for them all, or one for each of the machine's groups.
//
// REQUIRES: `choice` is for `machine`, and has a runtime.
DeviceTerms DescribeDeviceTerms(const PreparedCatalog& catalog,
                                const PreparedMachine& machine,
                                const RuntimeChoice& choice, int quant,
                                absl::Span<const SpeedConstants> fitted = {});

// Returns the mean time to the first token, in seconds.
inline float TimeToFirstToken(const ModelTerms& model, const StepTime& step,
                              const PromptTime& prompt) {
  return (prompt.total_s * model.prompts_awaited) + step.total_s;
}

// What a cell is ranked by.
struct Performance {
  float decode_tokens_per_second;  // For each user.
  float ttft_ms;                   // The mean time to the first token.
  Score score;
};

inline Performance Judge(const ModelTerms& model, float kernel_retention,
                         const Footprint& footprint, int32_t fit, float step_s,
                         float ttft_s) {
  const float decode = 1 / step_s;
  return {.decode_tokens_per_second = decode,
          .ttft_ms = 1000 * ttft_s,
          .score = ScoreCell(model.score, kernel_retention, footprint, fit,
                             decode, step_s, ttft_s)};
}

// All but the footprint and placement is meaningless unless the fit is one that
// runs.
struct Solution : Performance {
  Footprint footprint;
  Placement placement;
  StepTime step;
  PromptTime prompt;
};

inline Solution Solve(const ModelTerms& model, const DeviceTerms& device,
                      Stages<1> stages) {
  const Footprint footprint = MeasureFootprint(model.memory, device.memory);
  const Placement placement =
      Place(model.memory, model.offloadable, device.memory, stages, footprint);
  const LinkCosts links =
      LinksAmong(model.decode.traffic.peer_count, device.links);
  const StepTime step = TimeStep(model.decode, device.decode, links, placement);
  const PromptTime prompt =
      TimePrompt(model.prefill, device.prefill, links, placement, step.host_s);
  return {Judge(model, device.kernel_retention, footprint, placement.fit,
                step.total_s, TimeToFirstToken(model, step, prompt)),
          footprint, placement, step, prompt};
}

// Returns the gist of `solution`.
inline Figures GistOf(const ModelTerms& model, const Solution& solution) {
  const auto fit = static_cast<v1::Fit>(solution.placement.fit);
  const float required_gib = solution.footprint.required_gib;
  if (!Runs(fit)) return {.fit = fit, .required_gib = required_gib};
  return {.fit = fit,
          .score = solution.score.total,
          .decode_tokens_per_second = solution.decode_tokens_per_second,
          .ttft_ms = solution.ttft_ms,
          .user_count = model.decode.sequence_count,
          .host_gib =
              model.memory.host_weights_gib + solution.placement.offloaded_gib,
          .required_gib = required_gib};
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_FORMULA_H_
