#include "engine/estimate/memory.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/algorithm/container.h"
#include "catalog/base/units.h"
#include "engine/estimate/drafter.h"
#include "engine/model/kv_cache.h"

namespace fitmatrix {
namespace {

// Each device of a layer split has a larger buffer than a lone one: 640 MiB
// against 560 in public logs.
constexpr double kSplitBufferRatio = 640.0 / 560;

// The tokens that a compute buffer is sized for. A graph is never reserved for
// more than the whole context.
double BufferTokens(const RunConfig& config, int32_t context_tokens,
                    int32_t user_count) {
  const double batch = config.MicroBatchTokensFor(user_count);
  return config.engine.compute_buffers() == v1::COMPUTE_BUFFERS_GRAPH
             ? std::min(batch, 1.0 * context_tokens * user_count)
             : batch;
}

// The scores of one layer, where the engine has no fused kernel for its heads.
double UnfusedScoreBytes(const RunConfig& config, int32_t context_tokens,
                         double batch) {
  const auto& fused = config.engine.fused_head_sizes();
  if (fused.empty()) return 0;
  double bytes = 0;
  for (const v1::Attention& layers : config.model().layout.attention()) {
    if (layers.key_size() == layers.value_size() &&
        absl::c_linear_search(fused, layers.key_size()))
      continue;
    const double keys =
        layers.window_tokens() > 0
            ? std::min<double>(context_tokens, layers.window_tokens() + batch)
            : context_tokens;
    bytes = std::max(bytes, 2.0 * layers.head_count() *
                                std::min<double>(batch, context_tokens) * keys);
  }
  return bytes;
}

// The compute buffer of one device, for `batch` tokens.
double BufferBytes(const RunConfig& config, const CacheSize& cache,
                   int32_t context_tokens, double batch) {
  const Dimensions& dimensions = config.dimensions();
  const double activations = dimensions.peak_activation_count;
  if (config.engine.compute_buffers() == v1::COMPUTE_BUFFERS_ACTIVATIONS) {
    return (4 * batch * activations) +
           UnfusedScoreBytes(config, context_tokens, batch);
  }
  if (config.flash_attention) {
    return batch *
           ((4 * activations) + (2 * cache.slot_count));  // An f16 mask.
  }
  const double scores = (context_tokens * dimensions.head_count) +
                        (2 * (dimensions.query_size + dimensions.hidden_size));
  return 4 * batch * (cache.slot_count + std::max(scores, activations));
}

// What the f16 copy of a quantized cache adds to that buffer.
double ScratchBytes(const RunConfig& config, const CacheSize& cache,
                    int32_t user_count, double batch) {
  if (!config.quantized_cache()) return 0;
  const Dimensions& dimensions = config.dimensions();
  const double spare = dimensions.peak_activation_count -
                       (3 * dimensions.query_size) - dimensions.hidden_size;
  return std::max(
      0.0, (2 * cache.layer_elements * user_count) - (4 * spare * batch));
}

}  // namespace

CachePolicy CachePolicyFor(const RunConfig& config, int32_t user_count) {
  return {.bytes_per_element = config.cache_bytes_per_element(),
          .block_tokens = config.cache_block_tokens(),
          .micro_batch_tokens = config.MicroBatchTokensFor(user_count),
          .min_window_share = config.engine.min_window_share(),
          .pads_values = !config.flash_attention,
          // A state is kept for each drafted token, to go back to if the next
          // is rejected.
          .state_copies = KnownOr(config.engine.server().state_copies(), 1) +
                          config.tokens_per_sequence() - 1};
}

MemoryDemand DescribeMemoryDemand(const RunConfig& config,
                                  int32_t context_tokens, int32_t user_count) {
  const PreparedModel& model = config.model();
  const Weights& weights = config.weights;
  const double devices = config.parallel.device_count();
  const CacheSize cache =
      SizeCache(model.cache, CachePolicyFor(config, user_count),
                config.parallel.tensor, context_tokens);
  const Drafter drafter =
      config.speculates() ? DescribeDrafter(config, context_tokens) : Drafter{};
  // A stored draft layer is given a cache even if it is never run.
  const double cache_ratio =
      weights.draft_bytes > 0 && !config.speculates()
          ? 1 + (model.layout.stored_draft_layer_count() /
                 model.dimensions.layer_count)
          : 1;
  const double tables = weights.embedding_bytes + weights.lookup_bytes;
  const double on_host = config.engine.embedding_on_host() ? tables : 0;
  // Where one matrix serves as both, the first stage needs a copy of the
  // last's.
  const bool copies_output = config.parallel.pipeline > 1 &&
                             weights.embedding_bytes == 0 &&
                             !config.engine.embedding_on_host();
  const double on_device = (tables - on_host) +
                           (copies_output ? weights.output_bytes : 0) +
                           config.vision_bytes + drafter.weight_bytes;
  const double batch = BufferTokens(config, context_tokens, user_count);
  double buffers_gib =
      BufferBytes(config, cache, context_tokens, batch) * kGibPerByte;
  if (config.parallel.pipeline > 1) {
    buffers_gib *= kSplitBufferRatio;
  }
  const int32_t group_users = config.InEachGroup(user_count);
  buffers_gib += config.engine.overhead_gib() +
                 (config.engine.server().logits_copies() * sizeof(float) *
                  group_users * model.layout.vocab_size() * kGibPerByte);
  if (devices > 1) buffers_gib += config.engine.collective_gib();

  // A pool must hold one whole context in each group, or the runtime will not
  // start.
  const int32_t cache_count =
      (config.pools_cache() ? 1 : group_users) * config.parallel.attention_data;
  return {
      .device_count = Narrow(devices),
      .stage_count = Narrow(config.parallel.pipeline),
      .reserved_gib = Narrow(config.cell.options.reserved_memory_gib()),
      .weights_gib = BytesToGib(weights.output_bytes + weights.dense_bytes +
                                weights.expert_bytes + on_device),
      .embedding_gib = BytesToGib(on_device),
      .host_weights_gib = BytesToGib(on_host),
      .kv_cache_gib = BytesToGib(
          ((cache.bytes * cache_ratio) + drafter.cache_bytes) * cache_count),
      .buffers_gib = Narrow(devices * buffers_gib),
      .scratch_gib =
          BytesToGib(devices * ScratchBytes(config, cache, user_count, batch))};
}

DeviceMemory DescribeDeviceMemory(const PreparedMachine& machine,
                                  const DeviceRuntime& runtime) {
  const Device& largest = *machine.largest;
  UsableMemory mean = largest.memory;
  double headroom_gib = runtime.headroom_gib;
  if (machine.mixed) {
    mean = {};
    headroom_gib = 0;
    for (size_t i = 0; i < machine.groups.size(); ++i) {
      const PreparedHardware& device = machine.hardware(i);
      const double share =
          1.0 * machine.groups[i].count / machine.own_device_count;
      mean.gib += share * device.memory.gib;
      mean.context_gib += share * device.memory.context_gib;
      headroom_gib += share * device.Counterpart(runtime)->headroom_gib;
    }
  }
  return {.usable_gib = Narrow(mean.gib),
          .context_gib = Narrow(mean.context_gib),
          .headroom_gib = Narrow(headroom_gib),
          .dedicated = largest.has_dedicated_memory() ? 1.F : 0.F,
          .unified = largest.memory_kind == v1::MEMORY_KIND_UNIFIED ? 1.F : 0.F,
          .max_device_count = Narrow(machine.max_device_count),
          .spare_host_gib = Narrow(machine.spare_host_gib.value_or(-1))};
}

}  // namespace fitmatrix
