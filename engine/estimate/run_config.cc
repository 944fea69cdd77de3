#include "engine/estimate/run_config.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "catalog/base/units.h"
#include "catalog/index_of_id.h"
#include "engine/estimate/drafter.h"
#include "engine/model/published_size.h"
#include "engine/request/options.h"

namespace fitmatrix {
namespace {

const v1::CacheType& CacheTypeOf(const RunConfig& config) {
  const auto& types = config.catalog.contents().cache_types();
  const std::string& required = config.rule.cache_type();
  return types[required.empty() ? config.cell.cache_type
                                : IndexOfId(types, required)];
}

const ModelFile& FileOf(const RunConfig& config) {
  const QuantFiles& quant = config.model().quants[config.cell.quant];
  const bool from_library =
      quant.ollama_file.offered() &&
      config.runtime.launch().script() == v1::LAUNCH_SCRIPT_OLLAMA;
  return from_library ? quant.ollama_file : quant.files[config.engine.format()];
}

double VisionBytesOf(const RunConfig& config) {
  const bool loads = config.cell.options.image_count() > 0 ||
                     config.runtime.vision() == v1::VISION_LOADING_ALWAYS;
  return loads
             ? kBytesPerVisionParameter * config.model().vision_parameter_count
             : 0;
}

PlanChoice DivisionOf(const RunConfig& config, const RuntimeStack& stack) {
  const v1::Options& options = config.cell.options;
  // As most cells of a sweep ask.
  if (options.device_count() == 1 && !options.has_parallel()) return {};
  return ChooseParallelPlan(
      {.engine = config.engine,
       .layout = config.model().layout,
       .model_type = config.model().entry->model_type(),
       .asked = options.parallel(),
       .device_count = options.device_count(),
       .expert_width_block = config.support.expert_width_block(),
       .unlike_devices = stack.unlike_devices,
       .through_front_end = stack.runtime != stack.engine});
}

// How much larger `size` is in whole multiples of `padding`.
double PaddedRatio(double size, int32_t padding) {
  return padding > 0 && size > 0 ? std::ceil(size / padding) * padding / size
                                 : 1;
}

Weights LoadedWeights(const RunConfig& config) {
  Weights weights = config.cell.file_gib > 0 && config.has_file()
                        ? ScaleWeights(config.file.weights, config.file_bytes)
                        : config.file.weights;
  if (!config.engine.has_server()) return weights;
  const double width = config.model().layout.experts().feed_forward_size();
  weights.expert_bytes *=
      PaddedRatio(config.dimensions().hidden_size,
                  config.support.expert_hidden_padding()) *
      PaddedRatio(width / config.parallel.expert_slice_count(),
                  config.support.expert_width_padding());
  for (double* bytes : {&weights.embedding_bytes, &weights.lookup_bytes,
                        &weights.output_bytes, &weights.dense_bytes}) {
    *bytes *= config.parallel.attention_data;
  }
  return weights;
}

// Clients past a default cap queue. Only a cap that is stated can be refused.
int32_t SlotCountOf(const RunConfig& config) {
  const v1::Options& options = config.cell.options;
  if (!options.has_traffic()) return options.concurrency();
  const v1::Traffic& traffic = options.traffic();
  int32_t cap = traffic.max_running_requests();
  if (cap == 0) {
    const int32_t usual = config.batch_limits.max_running_requests() *
                          config.parallel.attention_data;
    cap =
        std::min(usual > 0 ? usual : options.concurrency(), config.MostSlots());
  }
  return traffic.requests_per_second() > 0
             ? cap
             : std::min(cap, options.concurrency());
}

}  // namespace

RunConfig::RunConfig(const PreparedCatalog& prepared, const Cell& asked,
                     const RuntimeStack& stack, const v1::BatchLimits& batch)
    : catalog(prepared),
      cell(asked),
      runtime(catalog.contents().runtimes(stack.runtime)),
      engine(catalog.contents().runtimes(stack.engine).rules()),
      limits(catalog.contents(), stack),
      rule(limits.RuleFor(*model().entry)),
      cache_type(CacheTypeOf(*this)),
      file(FileOf(*this)),
      support(catalog.runtimes().SupportOf(stack.engine, cell.quant)),
      batch_limits(cell.options.has_traffic()
                       ? batch
                       : v1::BatchLimits::default_instance()),
      tokens(ResolveTokenCounts(cell.options,
                                catalog.contents().workloads(cell.workload),
                                model().entry->max_context_tokens())),
      division(DivisionOf(*this, stack)),
      file_bytes(cell.file_gib > 0 ? cell.file_gib * kBytesPerGib
                                   : file.weights.file_bytes()),
      weights(LoadedWeights(*this)),
      vision_bytes(VisionBytesOf(*this)),
      slot_count(SlotCountOf(*this)),
      micro_batch_tokens(MicroBatchTokensFor(slot_count)),
      flash_attention(cell.options.flash_attention() ||
                      !engine.flash_attention_optional()) {}

int32_t RunConfig::MicroBatchTokensFor(int32_t user_count) const {
  if (cell.options.micro_batch_tokens() > 0)
    return cell.options.micro_batch_tokens();
  const int32_t usual = batch_limits.micro_batch_tokens() > 0
                            ? batch_limits.micro_batch_tokens()
                            : engine.micro_batch_tokens();
  return std::max(
      usual, engine.micro_batch_holds_users() ? InEachGroup(user_count) : 0);
}

bool RunConfig::speculates_for_one_user() const {
  if (!speculates()) return false;
  const v1::SpeculationSupport* offered = FindSpeculationSupport(*this);
  return offered != nullptr && offered->single_user();
}

int32_t RunConfig::MostSlots() const {
  if (serves_one_at_a_time() || speculates_for_one_user()) return 1;
  const int32_t most = std::min(MaxConcurrency(), limits.max_concurrency());
  return engine.micro_batch_holds_users()
             ? std::min(most,
                        MicroBatchTokensFor(most) * parallel.attention_data)
             : most;
}

// Every device of a group writes the whole residual stream, and every device
// that has a slice of an expert the whole of what is routed to it.
double RunConfig::ActivationsPerToken() const {
  const Dimensions& counts = dimensions();
  if (parallel.stage_device_count() == 1) return counts.total_activation_count;
  return counts.total_activation_count +
         (counts.residual_activation_count * (parallel.tensor - 1)) +
         (counts.routed_activation_count * (parallel.expert_slice_count() - 1));
}

}  // namespace fitmatrix
