// The time of a decode step: the work that the model asks for, what each unit
// of it costs on a device, and TimeStep(), which multiplies the two.
// docs/how-it-works.md follows it with an example.
// The inline functions are part of the formula, and keep to its rules: see
// formula.h.

#ifndef FITMATRIX_ENGINE_ESTIMATE_DECODE_H_
#define FITMATRIX_ENGINE_ESTIMATE_DECODE_H_

#include "engine/estimate/interconnect.h"
#include "engine/estimate/offload.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/simd/branchless.h"
#include "engine/estimate/step_shape.h"
#include "engine/estimate/unit_costs.h"

namespace fitmatrix {

// The work of one step, over all its devices and before any offload. Sequences
// are at the mean depth of their answers. A prompt's tokens count only for the
// experts that they wake: their own work is PrefillWork.
struct DecodeWork {
  float sequence_count;       // Those that decode.
  float token_count;          // Theirs, drafted ones included.
  float batched_token_count;  // The same, but 0 for one, which needs no matrix
                              // product.
  float tensor_share;  // Of the work, which each of the devices at work does.

  // The weights, which a step reads and unpacks once however many tokens it
  // has.
  float dense_bytes;              // The layers', without routed experts.
  float output_bytes;             // The output matrix.
  float expert_bytes;             // The routed experts that one token uses.
  float extra_expert_bytes;       // Those that the other tokens should add.
  float dense_weight_count;       // In dense_bytes and output_bytes.
  float weights_per_expert_byte;  // 8 over the experts' bits per weight.
  // To multiply a batch by its weights.
  float wide_flops;        // In matrices that the quant leaves in 16 bits.
  float dense_flops;       // In the other dense ones.
  float expert_flops;      // In routed experts.
  float further_flops;     // Of those three, all but the first token's.
  float activation_count;  // The 32-bit values that it writes.

  // Attention and recurrent state, for all the sequences.
  float cache_bytes;      // KV cache read, and state read and written back.
  float attention_flops;  // For scores, and for the sums of values.
  float quantized_cache_elements;  // Those read that must be unpacked.
  float state_elements;            // Those updated.
  float batched_scan_bytes;       // Mamba's state, for all but the first token.
  float most_batched_scan_bytes;  // The limit of the passes over that.
  float unfused;                  // 1 without flash attention, or else 0.

  // Kernel launches, which take a fixed time each.
  float sublayer_count;         // Attention, recurrent and feed-forward blocks.
  float expert_layer_count;     // Those that also route.
  float recurrent_layer_count;  // Those that also update a state.
  float latent_stage_count;  // Projections to and from a latent, and selections
                             // of tokens.
  float unfused_layer_count;  // Attention layers without flash attention.
  // Sublayers that pay batching's fixed cost: none for one token, and nearly
  // all for many.
  float batched_sublayer_count;
  float doubled_sublayer_count;  // Sublayers, times the doublings of the batch.

  // Speculation, for all the tokens that are drafted before the step.
  float drafted_token_count;  // In turn, for each sequence.
  float draft_bytes;          // Of the drafter's weights and caches, read.
  float draft_sublayer_count;
  float steps_per_token;  // 1 without speculation.

  // At the peak bandwidth of a host that a machine does not state.
  float assumed_seconds_per_host_byte;
  LinkTraffic traffic;  // Between the devices.
};

// REQUIRES: `shape` has at least one token.
DecodeWork DescribeDecodeWork(const RunConfig& config, const StepShape& shape);

// What each unit of that work costs on one device. They come from its peak
// rates and the constants in catalog/data/speed_constants.textproto.
struct DecodeCosts {
  float seconds_per_weight_byte;  // To read it.
  float expert_read_ratio;  // An expert's byte takes this many times that.
  // The share of DecodeWork::extra_expert_bytes that is really read.
  float expert_spread;
  float seconds_per_unpacked_weight;  // To unpack it and apply it to one token.
  // For a batch's tokens, as in DecodeWork.
  float seconds_per_wide_flop;
  float seconds_per_dense_flop;
  float seconds_per_expert_flop;
  float seconds_per_tiled_weight;  // For the padding that fills its tiles.
  float seconds_per_further_flop;  // In the kernels for a few tokens, which
                                   // need no tiles.
  float seconds_per_activation;
  float seconds_per_batched_token;  // On the host.

  float seconds_per_cache_byte;      // To read it.
  float seconds_per_attention_flop;  // At decode's efficiency, not prefill's.
  float seconds_per_quantized_cache_element;  // To unpack it.
  float seconds_per_state_element;            // To update it.
  float batched_scan_passes;   // Over DecodeWork::batched_scan_bytes.
  float unfused_cache_passes;  // Further passes, without flash attention.

  float seconds_per_step;  // Sampling, and a round trip to the host.
  // For each of DecodeWork's kernel launches.
  float seconds_per_sublayer;
  float seconds_per_expert_layer;
  float seconds_per_recurrent_layer;
  float seconds_per_latent_stage;
  float seconds_per_unfused_layer;
  float seconds_per_batched_sublayer;
  float seconds_per_doubled_sublayer;
  float
      seconds_per_drafted_token;  // Sampling it, and a round trip to the host.

  // For what is offloaded.
  float
      seconds_per_host_byte;  // At the host's peak bandwidth; 0 if not stated.
  float host_read_ratio;  // The host's time for a byte, over that at its peak.
  float seconds_per_host_flop;   // On the host's processor.
  float seconds_per_host_layer;  // To hand one layer's work over and back.
};

DecodeCosts DescribeDecodeCosts(const UnitCosts& unit, const v1::Host& host);

// Zeroes the costs of work that a step of one token does not have.
inline void ClearBatchCosts(DecodeCosts& cost) {
  cost.seconds_per_wide_flop = cost.seconds_per_dense_flop =
      cost.seconds_per_expert_flop = 0;
  // The quicker kernel takes no time, whatever the other would.
  cost.seconds_per_tiled_weight = cost.seconds_per_further_flop = 0;
  cost.seconds_per_activation = cost.seconds_per_batched_token = 0;
  cost.batched_scan_passes = cost.seconds_per_drafted_token = 0;
  cost.seconds_per_batched_sublayer = cost.seconds_per_doubled_sublayer = 0;
}

// The same for a step with nothing on the host.
inline void ClearHostCosts(DecodeCosts& cost) {
  cost.seconds_per_host_byte = cost.host_read_ratio = 0;
  cost.seconds_per_host_flop = cost.seconds_per_host_layer = 0;
}

// In seconds, for one step unless noted.
struct StepTime {
  float read_s;     // Reading the weights,
  float compute_s;  // which overlaps with unpacking and multiplying them.
  float context_s;  // Attending over the KV cache, and updating state.
  float fixed_s;    // Launching kernels, and sampling.
  float host_s;     // Running what is offloaded.
  float link_s;     // Traffic between devices.
  float draft_s;    // Drafting its tokens.
  float total_s;    // For each token that a sequence gains.
};

// The host's part of a step, in which `expert_bytes` of experts are read.
inline float TimeOnHost(const DecodeWork& work, const DecodeCosts& cost,
                        const Placement& on_host, float expert_bytes) {
  const float bytes = (on_host.layer_share * work.dense_bytes) +
                      (on_host.output_share * work.output_bytes) +
                      (on_host.expert_share * expert_bytes) +
                      (on_host.layer_share * work.cache_bytes);
  const float expert_flops =
      2 * work.expert_bytes * work.weights_per_expert_byte;
  const float flops =
      (work.token_count * ((on_host.layer_share * 2 * work.dense_weight_count) +
                           (on_host.expert_share * expert_flops))) +
      (on_host.layer_share * work.attention_flops);
  const float layers =
      Max(on_host.host_layers, on_host.expert_share * work.expert_layer_count);
  const float seconds_per_byte = cost.seconds_per_host_byte > 0
                                     ? cost.seconds_per_host_byte
                                     : work.assumed_seconds_per_host_byte;
  return Max(bytes * seconds_per_byte * cost.host_read_ratio,
             flops * cost.seconds_per_host_flop) +
         (layers * cost.seconds_per_host_layer);
}

inline StepTime TimeStep(const DecodeWork& work, const DecodeCosts& cost,
                         const LinkCosts& links, const Placement& on_host) {
  const float expert_bytes =
      work.expert_bytes + (cost.expert_spread * work.extra_expert_bytes);
  // What is left for the devices.
  const float kept = 1 - on_host.layer_share;
  const float kept_dense_bytes = work.dense_bytes + work.output_bytes -
                                 ((on_host.layer_share * work.dense_bytes) +
                                  (on_host.output_share * work.output_bytes));
  const float kept_expert_bytes =
      expert_bytes - (on_host.expert_share * expert_bytes);
  const float kept_weight_count =
      (kept * work.dense_weight_count) +
      (kept_expert_bytes * work.weights_per_expert_byte);

  StepTime time;
  time.read_s =
      work.tensor_share * cost.seconds_per_weight_byte *
      (kept_dense_bytes + (cost.expert_read_ratio * kept_expert_bytes));
  // A batch takes the quicker of two kernels: whole tiles on the matrix units,
  // or the one token's, again for each further one.
  const float tiled_s =
      (kept_weight_count * cost.seconds_per_tiled_weight) +
      (kept * ((work.wide_flops * cost.seconds_per_wide_flop) +
               (work.dense_flops * cost.seconds_per_dense_flop) +
               (work.expert_flops * cost.seconds_per_expert_flop)));
  time.compute_s =
      work.tensor_share *
      ((kept_weight_count * cost.seconds_per_unpacked_weight) +
       Min(tiled_s, kept * work.further_flops * cost.seconds_per_further_flop));
  const float cache_bytes =
      work.cache_bytes + Min(work.batched_scan_bytes * cost.batched_scan_passes,
                             work.most_batched_scan_bytes);
  time.context_s = work.tensor_share * kept *
                   (1 + (work.unfused * cost.unfused_cache_passes)) *
                   ((cache_bytes * cost.seconds_per_cache_byte) +
                    (work.attention_flops * cost.seconds_per_attention_flop) +
                    (work.quantized_cache_elements *
                     cost.seconds_per_quantized_cache_element) +
                    (work.state_elements * cost.seconds_per_state_element) +

                    (work.activation_count * cost.seconds_per_activation));
  time.fixed_s =
      cost.seconds_per_step +
      (work.batched_token_count * cost.seconds_per_batched_token) +
      (kept *
       ((work.sublayer_count * cost.seconds_per_sublayer) +
        (work.expert_layer_count * cost.seconds_per_expert_layer) +
        (work.recurrent_layer_count * cost.seconds_per_recurrent_layer) +
        (work.latent_stage_count * cost.seconds_per_latent_stage) +
        (work.unfused_layer_count * cost.seconds_per_unfused_layer) +
        (work.batched_sublayer_count * cost.seconds_per_batched_sublayer) +
        (work.doubled_sublayer_count * cost.seconds_per_doubled_sublayer)));
  time.host_s = TimeOnHost(work, cost, on_host, expert_bytes);
  time.link_s = TimeLinks(work.traffic, links);
  time.draft_s = (work.draft_bytes * cost.seconds_per_weight_byte) +
                 (work.draft_sublayer_count * cost.seconds_per_sublayer) +
                 (work.drafted_token_count * cost.seconds_per_drafted_token);
  time.total_s = work.steps_per_token *
                 (Overlap(time.read_s, time.compute_s) + time.context_s +
                  (time.fixed_s + time.draft_s) + time.host_s + time.link_s);
  return time;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_DECODE_H_
