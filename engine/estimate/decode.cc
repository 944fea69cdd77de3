#include "engine/estimate/decode.h"

#include <algorithm>
#include <cmath>

#include "catalog/base/units.h"
#include "engine/estimate/doublings.h"
#include "engine/estimate/drafter.h"
#include "engine/model/kv_cache.h"

namespace fitmatrix {
namespace {

// Past this, a batch's kernels are all of their largest kind.
constexpr double kLargestGrowingBatch = 256;

void DescribeWeights(const RunConfig& config, const StepShape& shape,
                     DecodeWork& work) {
  const Dimensions& dimensions = config.dimensions();
  const double used = dimensions.used_expert_share;
  const double expert_bytes = config.weights.expert_bytes;
  work.dense_bytes = Narrow(config.weights.dense_bytes);
  work.output_bytes = Narrow(config.weights.output_bytes);
  work.expert_bytes = Narrow(used * expert_bytes);
  if (expert_bytes > 0) {
    const double active = dimensions.ActiveExpertShare(shape.token_count());
    work.extra_expert_bytes =
        Narrow(std::max(0.0, active - used) * expert_bytes);
    work.weights_per_expert_byte =
        Narrow(dimensions.expert_parameter_count / expert_bytes);
  }
  work.dense_weight_count = Narrow(
      config.parallel.attention_data *
      (dimensions.dense_parameter_count + dimensions.output_parameter_count));
}

void DescribeBatch(const RunConfig& config, DecodeWork& work) {
  if (work.token_count <= 1) return;
  const Dimensions& dimensions = config.dimensions();
  const double tokens = work.batched_token_count = work.token_count;
  (config.has_wide_dense_weights() ? work.wide_flops : work.dense_flops) =
      Narrow(2 * tokens *
             (dimensions.dense_parameter_count +
              dimensions.output_parameter_count));
  work.expert_flops = Narrow(2 * tokens * dimensions.used_expert_share *
                             dimensions.expert_parameter_count);
  work.further_flops =
      (work.wide_flops + work.dense_flops + work.expert_flops) *
      Narrow((tokens - 1) / tokens);
  // Other engines' batches are too small to tell this from their arithmetic.
  if (config.engine.has_server())
    work.activation_count = Narrow(tokens * config.ActivationsPerToken());
  work.batched_sublayer_count =
      Narrow(dimensions.sublayer_count * (tokens - 1) / tokens);
  work.doubled_sublayer_count =
      Narrow(dimensions.sublayer_count *
             Doublings(std::min(tokens / config.parallel.attention_data,
                                kLargestGrowingBatch)));
}

// A sequence's cache is read once, however many of its tokens attend to it.
void DescribeAttention(const RunConfig& config, const StepShape& shape,
                       DecodeWork& work) {
  const CacheShape& cache = config.model().cache;
  const TokenCounts& tokens = config.tokens;
  const AttentionWork answer =
      Attend(cache,
             {.tensor_parallel_count = config.parallel.tensor,
              .sparse = config.engine.sparse_attention()},
             tokens.cached + tokens.prompt, tokens.output);
  // Every group waits for the one that has the most sequences.
  const double state_count =
      config.InEachGroup(shape.sequence_count) * config.parallel.attention_data;
  const double answer_share = state_count / tokens.output;
  const double read_elements = answer_share * answer.read_elements;
  const double flops = answer_share * shape.tokens_per_sequence * answer.flops;
  work.cache_bytes =
      Narrow((read_elements * config.cache_bytes_per_element()) +
             (2 * kStateBytesPerElement * cache.state_elements * state_count));
  work.attention_flops = Narrow(flops);
  work.quantized_cache_elements =
      config.quantized_cache() ? Narrow(read_elements) : 0;
  work.state_elements =
      Narrow(state_count * shape.tokens_per_sequence * cache.state_elements);
  if (config.scans() && work.token_count > 1) {
    const double further = work.token_count - 1;
    work.batched_scan_bytes =
        Narrow(kStateBytesPerElement * work.state_elements * further /
               work.token_count);
    // No batch is slower than its tokens would be in turn.
    work.most_batched_scan_bytes = Narrow(further * work.dense_bytes / 2);
  }
  work.unfused = config.flash_attention ? 0 : 1;
}

void DescribeDrafting(const RunConfig& config, const StepShape& shape,
                      DecodeWork& work) {
  const double drafted = shape.tokens_per_sequence - 1;
  if (drafted == 0 || !config.speculates()) return;
  const Drafter drafter = DescribeDrafter(config, config.tokens.context);
  work.drafted_token_count = Narrow(drafted);
  work.draft_bytes = Narrow(
      drafted * work.tensor_share *
      (drafter.read_bytes + (shape.sequence_count * drafter.cache_read_bytes)));
  work.draft_sublayer_count = Narrow(drafted * drafter.sublayer_count);
  // The step itself gives one more token.
  work.steps_per_token = Narrow(
      1 /
      (1 + (drafted * AcceptanceRate(config.catalog.contents(), config.cell))));
}

// The time to apply a weight, which is unpacked already, to one more token.
double SecondsPerFurtherWeight(const UnitCosts& unit, double unpack_flops) {
  // A runtime could take a batch's tokens one by one, so no kernel for batches
  // is so slow that another user lowers the total.
  const double alone_s =
      std::max(unit.seconds_per_byte * unit.bits_per_weight / 8,
               unpack_flops * unit.seconds_per_vector_flop);
  if (unit.engine.has_server()) return alone_s / 2;
  const SpeedConstants& k = unit.constants;
  const bool one_scale =
      unit.bits_per_weight >= 16 ||
      unit.unpack_flops == &SpeedConstants::plain_unpack_flops;
  const double kernel_s = k.further_token_flops *
                          (one_scale ? 1 : k.further_block_ratio) *
                          unit.seconds_per_vector_flop;
  return kernel_s * alone_s /
         std::sqrt((kernel_s * kernel_s) + (alone_s * alone_s));
}

// A serving runtime has no vector kernel for weights that need no unpacking, so
// even one token takes a whole tile. Only weak matrix units show it.
double LeastTileSeconds(const UnitCosts& unit) {
  if (!unit.engine.has_server() || (!unit.native && unit.bits_per_weight < 16))
    return 0;
  return 2 * unit.constants.least_tile_tokens * unit.seconds_per_matrix_flop /
         unit.matrix_speedup;
}

void DescribeLaunches(const RunConfig& config, DecodeWork& work) {
  const Dimensions& dimensions = config.dimensions();
  work.sublayer_count = Narrow(dimensions.sublayer_count);
  work.expert_layer_count = Narrow(dimensions.expert_layer_count);
  // A bare convolution is no more work than the sublayer that it stands for.
  work.recurrent_layer_count =
      config.model().layout.recurrent().inner_size() > 0
          ? Narrow(dimensions.recurrent_layer_count)
          : 0;
  // An indexer scores every token and then sorts them.
  work.latent_stage_count = Narrow(dimensions.latent_layer_count +
                                   (config.engine.sparse_attention()
                                        ? 2 * dimensions.indexer_layer_count
                                        : 0));
  work.unfused_layer_count =
      config.flash_attention ? 0 : Narrow(dimensions.attention_layer_count);
}

}  // namespace

DecodeWork DescribeDecodeWork(const RunConfig& config, const StepShape& shape) {
  DecodeWork work = {
      .sequence_count = Narrow(shape.sequence_count),
      .token_count = Narrow(shape.decode_token_count()),
      .tensor_share = Narrow(config.parallel.device_share()),
      .steps_per_token = 1,
      .assumed_seconds_per_host_byte =
          Narrow(1 / (kGiga * config.cell.assumed_host_gb_per_second())),
      .traffic = DescribeLinkTraffic(config, shape.decode_token_count())};
  DescribeWeights(config, shape, work);
  DescribeAttention(config, shape, work);
  DescribeLaunches(config, work);
  DescribeBatch(config, work);
  DescribeDrafting(config, shape, work);
  return work;
}

DecodeCosts DescribeDecodeCosts(const UnitCosts& unit, const v1::Host& host) {
  const double host_rate = kGiga * host.bandwidth_gb_per_second();
  const SpeedConstants& k = unit.constants;
  const double unpack_flops =
      unit.unpack_flops == nullptr ? 0 : k.*unit.unpack_flops * k.unpack_ratio;
  const double wide_flop_s =
      unit.seconds_per_matrix_flop / k.batch_matrix_efficiency;
  const auto flop_s = [&](double ratio) { return Narrow(wide_flop_s * ratio); };
  // A serving runtime's padding is in LeastTileSeconds().
  const bool serves = unit.engine.has_server();
  const auto fixed_s = [&](double us) {
    return MicrosecondsToSeconds(unit.launch_ratio * us);
  };
  return {
      .seconds_per_weight_byte =
          Narrow(unit.seconds_per_byte / k.bandwidth_efficiency),
      .expert_read_ratio = Narrow(
          k.expert_read_ratio * (unit.is_bfloat() ? k.bfloat_expert_ratio : 1)),
      .expert_spread = Narrow(k.expert_spread),
      .seconds_per_unpacked_weight =
          Narrow((unpack_flops * unit.seconds_per_vector_flop) +
                 LeastTileSeconds(unit)),
      .seconds_per_wide_flop = flop_s(1),
      .seconds_per_dense_flop = flop_s(1 / unit.matrix_speedup),
      .seconds_per_expert_flop =
          flop_s((1 / unit.matrix_speedup) + unit.expert_overhead),
      .seconds_per_tiled_weight = serves ? 0 : flop_s(2 * k.batch_tile_tokens),
      .seconds_per_further_flop =
          Narrow(SecondsPerFurtherWeight(unit, unpack_flops) / 2),
      .seconds_per_activation =
          Narrow(unit.seconds_per_byte * sizeof(float) * k.activation_passes),
      .seconds_per_batched_token = MicrosecondsToSeconds(k.sequence_us),

      .seconds_per_cache_byte =
          Narrow(unit.seconds_per_byte / k.cache_bandwidth_efficiency),
      .seconds_per_attention_flop =
          Narrow(unit.seconds_per_matrix_flop / k.decode_attention_efficiency),
      .seconds_per_quantized_cache_element =
          Narrow(unit.seconds_per_vector_flop * k.cache_unpack_flops),
      .seconds_per_state_element =
          Narrow(unit.seconds_per_vector_flop * k.recurrent_step_flops),
      .batched_scan_passes = Narrow(k.batched_scan_passes),
      .unfused_cache_passes = Narrow(k.unfused_cache_passes),

      .seconds_per_step = MicrosecondsToSeconds(k.token_us),
      .seconds_per_sublayer = fixed_s(k.sublayer_us),
      .seconds_per_expert_layer = fixed_s(k.expert_layer_us),
      .seconds_per_recurrent_layer = fixed_s(k.recurrent_layer_us),
      .seconds_per_latent_stage = fixed_s(k.latent_stage_us),
      .seconds_per_unfused_layer = fixed_s(k.unfused_attention_us),
      .seconds_per_batched_sublayer =
          fixed_s(std::min(k.batch_layer_us, k.sublayer_us)),
      .seconds_per_doubled_sublayer = fixed_s(k.batch_growth * k.sublayer_us),

      .seconds_per_drafted_token = MicrosecondsToSeconds(k.draft_token_us),
      .seconds_per_host_byte = host_rate > 0 ? Narrow(1 / host_rate) : 0,
      .host_read_ratio = Narrow(1 / k.host_bandwidth_efficiency),
      .seconds_per_host_flop = Narrow(1 / (k.host_tflops * kTera)),
      .seconds_per_host_layer = MicrosecondsToSeconds(k.host_layer_us),
  };
}

}  // namespace fitmatrix
