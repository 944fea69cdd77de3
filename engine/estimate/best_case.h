// Figures that a cell cannot beat, at a tenth of the cost of solving it. A
// search need not solve a cell whose best case would not make its list.
//
// Like the formula, it has a model's side, a machine's side, and branch-free
// functions that join them. They keep some of the formula's terms and drop the
// rest, which are never negative. Where the formula chooses, among runtimes,
// files, placements or ways to divide a model, they take the best of each
// choice by itself. BestCaseTest holds them to the formula.

#ifndef FITMATRIX_ENGINE_ESTIMATE_BEST_CASE_H_
#define FITMATRIX_ENGINE_ESTIMATE_BEST_CASE_H_

#include <cstdint>

#include "engine/estimate/formula.h"
#include "engine/estimate/score.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"
#include "engine/runtime/prepared_machine.h"

namespace fitmatrix {

// The least that a model asks at one quant, for one workload, in any file.
struct LeastWork {
  float loaded_gib;  // On devices and host. Infinite if there is no file.

  // Of a decode step, as in DecodeWork.
  float dense_bytes;
  float output_bytes;
  float expert_bytes;
  float sublayer_count;
  float layer_count;
  float read_bytes_per_moved_gib;  // Of whatever is offloaded.
  float steps_per_token;           // 0 if nothing bounds the speed.

  // Of the prompts before a user's first token, as in PrefillWork.
  float dense_flops;
  float expert_flops;
  float activation_count;
  float launch_count;

  float user_count;  // The most that decode at once.
};

// The cell's machine is not read. REQUIRES: it has no file of its own.
LeastWork DescribeLeastWork(const PreparedCatalog& catalog, const Cell& cell);

// The least that each unit of that work costs on a machine, were its devices to
// share all of it. It holds nothing but floats, as DeviceTerms does.
struct LeastCosts {
  float device_gib;  // Of all its devices.
  float host_gib;    // What offload may use.

  // As in DecodeCosts.
  float seconds_per_weight_byte;
  float seconds_per_expert_byte;
  float seconds_per_sublayer;
  float seconds_per_step;
  float seconds_per_host_byte;  // Huge where nothing can be offloaded.
  float seconds_per_host_layer;

  // As in PrefillCosts.
  float seconds_per_dense_flop;
  float seconds_per_expert_flop;
  float seconds_per_activation;
  float seconds_per_launch;
};

// `terms` are `machine`'s under one runtime. `cell` has the request's options,
// and its machine is not read. A bare device has `asked_count` of itself.
LeastCosts DescribeLeastCosts(const Cell& cell, const PreparedMachine& machine,
                              int32_t asked_count, const DeviceTerms& terms);

// Costs that bound both, such as a machine's under either of two runtimes.
LeastCosts LesserCosts(const LeastCosts& a, const LeastCosts& b);

// Looser costs, which hold under any runtime and quant, and take far less time
// to work out than the machine's terms.
LeastCosts DescribeLeastCosts(const Cell& cell, const PreparedMachine& machine,
                              int32_t asked_count);

// All but `fit` is meaningless where that is FIT_TOO_LARGE.
struct BestCase {
  int32_t fit;  // A v1::Fit.
  float step_s;
  float ttft_s;
  float decode_tokens_per_second;
};

// For `multiple` times the devices that `cost` was described for.
inline BestCase BestCaseOf(const LeastWork& work, const LeastCosts& cost,
                           float multiple) {
  // Far more than the formula's rounding, its cancellations included.
  constexpr float kRoundingShare = 0.99F;
  constexpr float kLongestOverlapSeconds = 1e6F;  // See Overlap().
  const float share = 1 / multiple;
  const float moved_gib = work.loaded_gib - (multiple * cost.device_gib);

  // A step is linear in the share of each part that is offloaded, so it is
  // shortest with that part wholly on the devices or wholly on the host.
  const float byte_s = share * cost.seconds_per_weight_byte;
  const float host_byte_s = cost.seconds_per_host_byte;
  const float layers_s =
      Min((work.dense_bytes * byte_s) +
              (work.sublayer_count * cost.seconds_per_sublayer),
          (work.dense_bytes * host_byte_s) +
              (work.layer_count * cost.seconds_per_host_layer));
  const float weights_s =
      layers_s + (work.output_bytes * Min(byte_s, host_byte_s)) +
      (work.expert_bytes *
       Min(share * cost.seconds_per_expert_byte, host_byte_s));
  const float moved_s = moved_gib * work.read_bytes_per_moved_gib * host_byte_s;
  const float step_s =
      kTiny + (kRoundingShare * work.steps_per_token *
               (cost.seconds_per_step +
                Min(Max(weights_s, moved_s), kLongestOverlapSeconds)));

  // Offload takes none of a prompt's work from the devices.
  const float prompt_s = (work.dense_flops * cost.seconds_per_dense_flop) +
                         (work.expert_flops * cost.seconds_per_expert_flop) +
                         (work.activation_count * cost.seconds_per_activation) +
                         (work.launch_count * cost.seconds_per_launch);
  const int32_t runs = moved_gib > 0 ? v1::FIT_OFFLOAD : v1::FIT_RUNS_WELL;
  return {.fit = moved_gib > cost.host_gib ? int32_t{v1::FIT_TOO_LARGE} : runs,
          .step_s = step_s,
          .ttft_s = step_s + (kRoundingShare * share * prompt_s),
          .decode_tokens_per_second = 1 / step_s};
}

// Returns a score that the cell does not exceed, and that is often well under
// its ScoreCeiling(). `inputs` are from DescribeBestScoreInputs(). A score
// never rises as one of its arguments worsens.
inline float BestScoreOf(const ScoreInputs& inputs, const BestCase& best) {
  const Footprint roomy = {.available_gib = 1};
  return ScoreCell(inputs, /*kernel_retention=*/1, roomy, best.fit,
                   best.decode_tokens_per_second, best.step_s, best.ttft_s)
      .total;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_BEST_CASE_H_
