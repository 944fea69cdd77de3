// The time of one prompt that has the devices to itself: its work, what each
// unit of that costs on a device, and TimePrompt(), which multiplies the two.
// The inline functions are part of the formula, and keep to its rules: see
// formula.h.

#ifndef FITMATRIX_ENGINE_ESTIMATE_PREFILL_H_
#define FITMATRIX_ENGINE_ESTIMATE_PREFILL_H_

#include <cmath>

#include "engine/estimate/interconnect.h"
#include "engine/estimate/offload.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/estimate/unit_costs.h"

namespace fitmatrix {

// The work of the whole prompt unless noted, over all its devices.
struct PrefillWork {
  float token_count;        // New ones, after those that are cached.
  float micro_batch_count;  // The forward passes that they are cut into.
  float tensor_share;  // Of the work, which each of the devices at work does.
  // The most that pipeline stages add to the rate by working on different
  // micro-batches at once: 0 for none, and 1 for twice the rate.
  float pipeline_gain;

  // What each micro-batch reads.
  float dense_bytes;   // The layers' weights, without routed experts.
  float expert_bytes;  // The routed experts that its tokens use.
  float weights_per_expert_byte;  // 8 over the experts' bits per weight.
  float launch_count;  // Its sublayers and routers, which take a fixed time.

  // Those that the host launches one by one, in all the micro-batches.
  float eager_launch_count;

  // To multiply the tokens by their weights, as in DecodeWork.
  float wide_flops;
  float dense_flops;
  float expert_flops;
  float activation_count;  // The 32-bit values that the sublayers write.
  float spilled_activation_count;  // Those, times the doublings of a large
                                   // micro-batch.
  float attention_flops;           // For scores, and for the sums of values.
  float wide_head_flops;           // Of those, in heads of over 256 elements.
  float mask_entry_count;    // Pairs of tokens, in masks that the host fills.
  float stored_score_count;  // Scores in memory: none with flash attention.
  float state_elements;      // Of a delta net's state, updated.
  float scan_elements;       // Of Mamba's.
  float all_reduce_bytes;    // Those that each device sends.
};

// Under attention-data parallelism one group does all of a prompt but its
// experts. `alone` is whether the others wait for it, or have prompts of their
// own.
PrefillWork DescribePrefillWork(const RunConfig& config, bool alone = true);

// What each unit of that work costs on one device.
struct PrefillCosts {
  float seconds_per_wide_flop;
  float seconds_per_dense_flop;   // With the quant's scales applied.
  float seconds_per_expert_flop;  // Likewise.
  float expert_tile_tokens;  // The padding that each expert computes in a pass.
  float seconds_per_weight_byte;         // To read it.
  float seconds_per_activation;          // To move it through memory.
  float seconds_per_spilled_activation;  // Besides that.
  float seconds_per_attention_flop;  // At prefill's efficiency, not decode's.
  float seconds_per_wide_head_flop;  // Besides that.
  float seconds_per_mask_entry;      // To fill it and send it to the device.
  float seconds_per_stored_score;    // To move it through memory.
  float seconds_per_state_element;   // To update it.
  float seconds_per_scan_element;    // Likewise.
  float seconds_per_launch;  // For each of launch_count, in each micro-batch.
  float seconds_per_eager_launch;  // The host's, which the device's work can
                                   // hide.
  float pipeline_efficiency;  // The share of pipeline_gain that is reached.
};

PrefillCosts DescribePrefillCosts(const UnitCosts& unit);

// In seconds. The first eight are as on one device.
struct PromptTime {
  float matrix_s;      // Multiplying by the weights.
  float padding_s;     // Multiplying the experts' padding by them.
  float read_s;        // Reading them.
  float activation_s;  // Moving activations through memory.
  float attention_s;   // Attention's arithmetic.
  float score_s;       // Moving its scores through memory.
  float state_s;       // Updating recurrent state.
  float fixed_s;       // Launching kernels, and making masks.
  float host_s;        // Copying or running what is offloaded.
  float link_s;        // All-reduces.
  float eager_s;       // The host's launches, which overlap with all of those.
  float total_s;
};

// The time of work that the host needs `eager_s` to launch. Some kernels are
// shorter than their launches and some longer, so they overlap only in part.
inline float BehindLaunches(float device_s, float eager_s) {
  const float both_s = std::sqrt((device_s * device_s) + (eager_s * eager_s));
  return eager_s > 0 ? both_s : device_s;
}

// `host_token_s` is the time that the host takes over its part of one token.
inline PromptTime TimePrompt(const PrefillWork& work, const PrefillCosts& cost,
                             const LinkCosts& links, const Placement& on_host,
                             float host_token_s) {
  const float batches = work.micro_batch_count;
  // Each expert's few tokens are padded out to whole tiles.
  const float padding_flops = 2 * batches * cost.expert_tile_tokens *
                              work.expert_bytes * work.weights_per_expert_byte;
  // Host weights cross PCIe for each micro-batch, unless the prompt is so short
  // that the host runs them itself.
  const float copy_s = batches * links.seconds_per_pcie_byte *
                       ((on_host.layer_share * work.dense_bytes) +
                        (on_host.expert_share * work.expert_bytes));

  PromptTime time;
  time.matrix_s = (work.wide_flops * cost.seconds_per_wide_flop) +
                  (work.dense_flops * cost.seconds_per_dense_flop) +
                  (work.expert_flops * cost.seconds_per_expert_flop);
  time.padding_s = padding_flops * cost.seconds_per_dense_flop;
  time.read_s = batches * (work.dense_bytes + work.expert_bytes) *
                cost.seconds_per_weight_byte;
  time.activation_s =
      (work.activation_count * cost.seconds_per_activation) +
      (work.spilled_activation_count * cost.seconds_per_spilled_activation);
  time.attention_s = (work.attention_flops * cost.seconds_per_attention_flop) +
                     (work.wide_head_flops * cost.seconds_per_wide_head_flop);
  time.score_s = work.stored_score_count * cost.seconds_per_stored_score;
  time.state_s = (work.state_elements * cost.seconds_per_state_element) +
                 (work.scan_elements * cost.seconds_per_scan_element);
  time.fixed_s = (batches * work.launch_count * cost.seconds_per_launch) +
                 (work.mask_entry_count * cost.seconds_per_mask_entry);
  time.host_s = Min(copy_s, work.token_count * host_token_s);
  time.link_s = work.all_reduce_bytes * links.seconds_per_peer_byte;

  const float divisible_s =
      (time.matrix_s + time.padding_s + time.read_s) +
      (time.activation_s + time.attention_s + time.score_s + time.state_s);
  const float device_s = ((work.tensor_share * divisible_s) + time.fixed_s) /
                         (1 + (cost.pipeline_efficiency * work.pipeline_gain));
  time.eager_s = work.eager_launch_count * cost.seconds_per_eager_launch;
  time.total_s =
      BehindLaunches(device_s + time.host_s + time.link_s, time.eager_s);
  return time;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_PREFILL_H_
