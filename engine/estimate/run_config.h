// How a cell's model would be run, on whichever machine: the choices that its
// memory and work follow from.

#ifndef FITMATRIX_ENGINE_ESTIMATE_RUN_CONFIG_H_
#define FITMATRIX_ENGINE_ESTIMATE_RUN_CONFIG_H_

#include <cstdint>

#include "engine/estimate/step_shape.h"
#include "engine/model/weights.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"
#include "engine/request/token_counts.h"
#include "engine/runtime/parallel_plan.h"
#include "engine/runtime/stack_limits.h"
#include "engine/runtime/support.h"

namespace fitmatrix {

// A view: the constructor's arguments must outlive it. It may describe a run
// that cannot work; see RefusalOf().
struct RunConfig {
  // The cell's machine is not read. `batch` is the device's, and matters only
  // under traffic.
  RunConfig(const PreparedCatalog& prepared, const Cell& asked,
            const RuntimeStack& stack,
            const v1::BatchLimits& batch = v1::BatchLimits::default_instance());
  RunConfig(const PreparedCatalog& prepared, const Cell& asked,
            const DeviceRuntime& on)
      : RunConfig(prepared, asked, on.stack, *on.batch_limits) {}

  RunConfig(const RunConfig&) = delete;
  RunConfig& operator=(const RunConfig&) = delete;

  const PreparedModel& model() const { return *cell.model; }
  const Dimensions& dimensions() const { return cell.model->dimensions; }

  // Whether the model comes in the quant. One that saves too little to be
  // offered still runs for someone who states the size of their file.
  bool has_file() const {
    return file.offered() ||
           (cell.file_gib > 0 &&
            file.offer == ModelFile::Offer::kNoSmallerThanRelease);
  }
  // Whether the recurrent layers are Mamba's, whose kernels are not a delta
  // net's.
  bool scans() const {
    const v1::RecurrentKind kind = model().layout.recurrent().kind();
    return kind == v1::RECURRENT_KIND_MAMBA1 ||
           kind == v1::RECURRENT_KIND_MAMBA2;
  }

  // Whether the KV cache is in blocks with scales.
  bool quantized_cache() const { return cache_type.block_size() > 0; }
  double cache_bytes_per_element() const {
    return cache_type.bits_per_element() / 8;
  }

  int32_t cache_block_tokens() const {
    return rule.cache_block_tokens() > 0 ? rule.cache_block_tokens()
                                         : engine.cache_block_tokens();
  }

  // Whether requests share the cache by the tokens that they hold.
  bool pools_cache() const {
    return cell.options.has_traffic() && engine.has_server();
  }
  bool serves_one_at_a_time() const {
    return rule.single_user() || (runtime.single_user_recurrent() &&
                                  dimensions().recurrent_layer_count > 0);
  }
  // Whether the layers' dense matrices are in 16 bits, whatever the experts are
  // in.
  bool has_wide_dense_weights() const {
    return file.weights.dense_bytes > 1.5 * dimensions().dense_parameter_count;
  }
  // Whether an engine that usually divides layers was told to slice them.
  bool slices_on_request() const {
    return parallel.tensor > 1 &&
           engine.parallelism() != v1::PARALLELISM_TENSOR;
  }
  bool speculates() const { return cell.options.has_speculation(); }
  bool speculates_for_one_user() const;
  // What a sequence puts into a step: its last token, and any that were
  // drafted.
  int32_t tokens_per_sequence() const {
    return 1 + cell.options.speculation().draft_tokens();
  }

  // The step in which every slot decodes.
  StepShape decode_step() const {
    return {.sequence_count = slot_count,
            .tokens_per_sequence = tokens_per_sequence()};
  }
  // The most that one attention-data group has of `count` requests.
  int32_t InEachGroup(int32_t count) const {
    return parallel.attention_data == 1
               ? count
               : (count + parallel.attention_data - 1) /
                     parallel.attention_data;
  }
  // What micro_batch_tokens would be for that many users.
  int32_t MicroBatchTokensFor(int32_t user_count) const;
  // The most slots that the runtime allows, memory aside.
  int32_t MostSlots() const;
  // The 32-bit values that a stage's devices write between them for one token.
  double ActivationsPerToken() const;

  const PreparedCatalog& catalog;
  const Cell& cell;
  const v1::Runtime& runtime;       // What the user starts.
  const v1::EngineRules& engine;    // What does the work.
  StackLimits limits;               // Of the two together.
  const v1::ModelRule& rule;        // What they insist on for the model.
  const v1::CacheType& cache_type;  // The rule's, or else the cell's.
  const ModelFile& file;            // The quant, in the engine's format.
  const v1::QuantSupport&
      support;  // Of that quant; empty if any device will do.
  const v1::BatchLimits& batch_limits;
  TokenCounts tokens;  // Of one request.
  PlanChoice division;
  const ParallelPlan& parallel = division.plan;
  double file_bytes;  // The published file's, or the user's own.
  Weights
      weights;  // As loaded: padded, and with each attention-data group's copy.
  double vision_bytes;  // The tower, if it is loaded.
  int32_t slot_count;   // The most requests that are let run at once.
  int32_t
      micro_batch_tokens;  // The prompt tokens that a group computes at once.
  bool flash_attention;    // As asked, if the engine offers the choice.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_RUN_CONFIG_H_
