#include "engine/answer/evaluation.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "catalog/base/units.h"
#include "engine/answer/run.h"
#include "engine/answer/runtime_choice.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/capacity.h"
#include "engine/estimate/device_shares.h"
#include "engine/estimate/drafter.h"
#include "engine/estimate/figures.h"
#include "engine/estimate/formula.h"
#include "engine/estimate/refusal.h"
#include "engine/estimate/run_config.h"
#include "engine/estimate/run_cost.h"
#include "engine/estimate/uncertainty.h"
#include "engine/request/options.h"
#include "engine/runtime/select.h"
#include "engine/serving/kv_pool.h"

namespace fitmatrix {
namespace {

void WriteIdentity(const PreparedCatalog& catalog, const Cell& cell,
                   v1::Evaluation* out) {
  const v1::Machine& machine = *cell.machine->entry;
  out->set_model_id(cell.model->entry->id());
  out->set_hardware_id(cell.device().entry->id());
  out->set_quant(catalog.contents().quants(cell.quant).id());
  out->set_workload(catalog.contents().workloads(cell.workload).id());
  // Most rows are of bare devices, and have nothing to overwrite.
  if (machine.id().empty() && out->machine_id().empty()) return;
  out->set_machine_id(machine.id());
  out->set_machine_name(machine.name());
  *out->mutable_machine_labels() = machine.labels();
}

// `output_per_second` is what all the users get, with their prompts' time
// counted.
void WriteCost(const MachineCost& cost, const v1::Buyer& buyer,
               double output_per_second, v1::Evaluation* evaluation) {
  const DevicePrice& price = cost.devices;
  evaluation->set_price_usd(PaysDollars(buyer) ? price.amount : 0);
  evaluation->set_price_kind(price.kind);
  evaluation->set_price_basis(price.basis);
  evaluation->mutable_price_date()->assign(price.date.data(),
                                           price.date.size());
  cost.WriteTo(buyer, 1, output_per_second, evaluation->mutable_cost());
}

// Without traffic each user's prompt is prefilled in turn, and then all decode
// together.
double OutputTokensPerSecond(const v1::Evaluation& evaluation) {
  if (!evaluation.has_speed()) return 0;
  if (evaluation.has_serving())
    return evaluation.serving().output_tokens_per_second();
  const v1::Options& options = evaluation.options();
  const v1::Speed& speed = evaluation.speed();
  const double users = options.concurrency();
  return users * options.output_tokens() /
         ((users * options.prompt_tokens() /
           speed.prefill_tokens_per_second()) +
          (options.output_tokens() / speed.decode_tokens_per_second()));
}

// Fills in what the request left open, as far as that needs no runtime.
void WriteResolvedOptions(const PreparedCatalog& catalog, const Cell& cell,
                          const TokenCounts& tokens, v1::Options* out) {
  WriteOptions(catalog, cell, out);
  out->set_context_tokens(tokens.context);
  out->set_cached_tokens(tokens.cached);
  out->set_prompt_tokens(tokens.prompt);
  out->set_output_tokens(tokens.output);
  out->set_host_memory_gib(cell.host_memory_gib());
  out->set_host_bandwidth_gb_per_second(cell.host_bandwidth_gb_per_second());
  if (out->has_speculation()) {
    out->mutable_speculation()->set_acceptance_rate(
        AcceptanceRate(catalog.contents(), cell));
  }
}

void WriteRuntime(const PreparedCatalog& catalog, int runtime, int backend,
                  v1::Options* out) {
  out->set_runtime(catalog.contents().runtimes(runtime).id());
  out->set_backend(catalog.runtimes().backends[backend]);
}

void WritePlacement(const RunConfig& config, const Placement& placement,
                    v1::Options* out) {
  const v1::Layout& layout = config.model().layout;
  const auto on_host = static_cast<int32_t>(placement.host_layers);
  const int32_t on_device = layout.layer_count() + 1 - on_host;
  out->set_gpu_layers(on_device > 1
                          ? on_device + layout.stored_draft_layer_count()
                          : on_device);
  out->set_cpu_moe_layers(static_cast<int32_t>(placement.host_expert_layers));
}

// Whether the answer relies on a figure of the host that nobody stated.
bool AssumesHost(const Cell& cell, const v1::Evaluation& evaluation) {
  const Machine& machine = *cell.machine;
  const bool has_bandwidth =
      machine.entry->host().bandwidth_gb_per_second() > 0 ||
      cell.options.host_bandwidth_gb_per_second() > 0;
  if (machine.is_host_alone()) return !has_bandwidth;
  return (evaluation.fit() == v1::FIT_OFFLOAD ||
          evaluation.reason().code() == v1::REASON_CODE_HOST_MEMORY) &&
         !(StatesHostMemory(cell) && has_bandwidth);
}

void WriteCaveats(const Cell& cell, const TokenCounts& tokens,
                  const DevicePrice& price, v1::Evaluation* out) {
  const v1::Model& model = *cell.model->entry;
  const auto note = [&](bool applies, v1::Caveat caveat) {
    if (applies) out->add_caveats(caveat);
  };
  note(tokens.capped, v1::CAVEAT_CONTEXT_CAPPED);
  note(tokens.raised, v1::CAVEAT_CONTEXT_RAISED);
  note(tokens.shrunk, v1::CAVEAT_TOKENS_SHRUNK);
  note(!model.has_layout(), v1::CAVEAT_LAYOUT_ASSUMED);
  note(cell.machine->HasRates(&PeakRates::assumed), v1::CAVEAT_COMPUTE_ASSUMED);
  note(model.quality().estimated(), v1::CAVEAT_QUALITY_ESTIMATED);
  note(model.max_context_tokens() == 0, v1::CAVEAT_CONTEXT_LIMIT_UNKNOWN);
  note(AssumesHost(cell, *out), v1::CAVEAT_HOST_ASSUMED);
  note(cell.machine->Total(&v1::Hardware::reported_memory_gib, 1) == 0,
       v1::CAVEAT_USABLE_MEMORY_ASSUMED);
  note(SpansNodes(cell) && out->fit() != v1::FIT_UNSUPPORTED,
       v1::CAVEAT_SEVERAL_NODES);
  note(price.outdated, v1::CAVEAT_PRICE_OUTDATED);
  note(cell.options.has_speculation() &&
           cell.options.speculation().acceptance_rate() == 0,
       v1::CAVEAT_ACCEPTANCE_ASSUMED);
  note(AssumesMtp(cell), v1::CAVEAT_MTP_ASSUMED);
  note(out->memory().vision_gib() > 0 && model.vision_parameter_count() == 0,
       v1::CAVEAT_VISION_ASSUMED);
}

float HostNeededGib(const RunConfig& config, const ModelTerms& model,
                    const Solution& solution) {
  if (!config.cell.device().has_dedicated_memory()) {
    return solution.footprint.required_gib - solution.footprint.headroom_gib;
  }
  const Figures figures = GistOf(model, solution);
  if (Runs(figures.fit)) return figures.host_gib;
  return config.limits.offloads_layers() ? LeastHostGib(model, solution)
                                         : model.memory.host_weights_gib;
}

void WriteMemory(const RunConfig& config, const ModelTerms& model,
                 const Solution& solution, v1::Memory* out) {
  const Footprint& footprint = solution.footprint;
  out->set_weights_gib(footprint.weights_gib);
  out->set_kv_cache_gib(model.memory.kv_cache_gib);
  out->set_runtime_gib(footprint.runtime_gib);
  out->set_headroom_gib(footprint.headroom_gib);
  out->set_required_gib(footprint.required_gib);
  out->set_available_gib(footprint.available_gib);
  out->set_file_gib(config.file_bytes * kGibPerByte);
  out->set_vision_gib(config.vision_bytes * kGibPerByte);
  out->set_draft_gib(
      config.speculates()
          ? DescribeDrafter(config, config.tokens.context).weight_bytes *
                kGibPerByte
          : 0);
  // A placement that was asked for is shown even where it does not fit.
  const bool moves = solution.placement.fit == v1::FIT_OFFLOAD ||
                     model.offloadable.placed_by_hand > 0;
  out->set_offloaded_gib(moves ? solution.placement.offloaded_gib : 0);
  out->set_host_needed_gib(HostNeededGib(config, model, solution));
  out->set_kv_pool_gib(config.engine.has_server()
                           ? KvPoolGib(model.memory, solution) /
                                 model.memory.device_count
                           : 0);
}

void WriteSpeed(const SolvedRun& run, double spread, const v1::Runtime& runtime,
                v1::Speed* out) {
  const RunConfig& config = run.config;
  const Solution& solution = run.solution;
  const double decode = solution.decode_tokens_per_second;
  out->set_decode_tokens_per_second(decode);
  out->set_decode_low_tokens_per_second(decode / spread);
  out->set_decode_high_tokens_per_second(decode * spread);
  out->set_prefill_tokens_per_second(config.tokens.prompt /
                                     double{solution.prompt.total_s});
  out->set_ttft_ms(solution.ttft_ms);
  const double load_rate = config.engine.load_gb_per_second() * kGiga;
  out->set_cold_start_ms(
      runtime.start_ms() +
      (load_rate > 0 ? 1000 * config.file_bytes / load_rate : 0));
  out->set_total_tokens_per_second(decode * run.Gist().user_count);
}

void WriteScore(const PreparedCatalog& catalog, const ScoreInputs& inputs,
                const Score& score, v1::Evaluation* out) {
  out->set_score(score.total);
  for (const v1::GradeBand& band : catalog.contents().scoring().grades()) {
    out->set_grade(band.grade());
    if (score.total >= band.min_score()) break;
  }
  v1::ScoreParts& parts = *out->mutable_score_parts();
  parts.set_quality(100 * inputs.quality);
  parts.set_fit(100 * score.fit);
  parts.set_speed(100 * score.speed);
  parts.set_memory(100 * score.memory);
  parts.set_stack(100 * inputs.stack);
  parts.set_usability(100 * score.usability);
}

v1::Bottleneck BottleneckOf(const StepTime& step) {
  const std::array<std::pair<float, v1::Bottleneck>, 6> parts = {
      {{step.read_s, v1::BOTTLENECK_BANDWIDTH},
       {step.compute_s, v1::BOTTLENECK_COMPUTE},
       {step.context_s, v1::BOTTLENECK_CONTEXT},
       {step.fixed_s + step.draft_s, v1::BOTTLENECK_OVERHEAD},
       {step.host_s, v1::BOTTLENECK_OFFLOAD},
       {step.link_s, v1::BOTTLENECK_INTERCONNECT}}};
  return std::ranges::max_element(parts)->second;
}

// Resets what only a cell that runs has.
void WriteFailure(v1::Fit fit, v1::Evaluation* out) {
  out->set_fit(fit);
  out->set_score(0);
  out->set_grade("F");
  out->clear_score_parts();
  out->clear_speed();
  out->clear_basis();
  out->clear_bottleneck();
  out->clear_devices();
  if (fit != v1::FIT_UNSUPPORTED) return;
  out->clear_memory();
  out->clear_safe_context_tokens();
  out->clear_max_concurrency();
  out->clear_kernel();
  out->clear_parallelism();
  out->clear_parallel();
}

void WriteCapacity(const SolvedRun& run, v1::Evaluation* out) {
  const RunConfig& config = run.config;
  WriteMemory(config, run.model, run.solution, out->mutable_memory());
  out->set_safe_context_tokens(
      SafeContextTokens(config, run.device.memory, run.stages));
  if (!config.pools_cache()) {
    out->set_max_concurrency(
        MostUsersThatFit(config, run.device.memory, run.stages));
  } else {
    out->set_max_concurrency(
        run.fit() == v1::FIT_RUNS_WELL
            ? RequestsInPool(config, KvPoolGib(run.model.memory, run.solution))
            : 0);
  }
}

void WriteParallelPlan(const RunConfig& config, v1::Evaluation* out) {
  out->set_parallelism(config.parallel.kind());
  if (config.division.expert_raised)
    out->add_caveats(v1::CAVEAT_EXPERT_PARALLEL_RAISED);
  if (config.parallel.device_count() == 1) return out->clear_parallel();
  config.parallel.WriteTo(out->mutable_parallel());
  // A client that knows nothing of plans may send the options back with another
  // device count.
  const v1::Options& asked = config.cell.options;
  if (asked.has_parallel() || asked.has_traffic())
    config.parallel.WriteTo(out->mutable_options()->mutable_parallel());
}

// What only a run that works has, but for its speed and score.
void WriteBasis(const SolvedRun& run, const DeviceRuntime& runtime,
                v1::Evaluation* out) {
  const RunConfig& config = run.config;
  out->set_basis(BasisOf(config, runtime));
  if (IsUnmeasuredServing(config, runtime))
    out->add_caveats(v1::CAVEAT_SERVING_UNMEASURED);
  if (run.serving.has_value())
    WriteServing(*run.serving, config.tokens.output, out->mutable_serving());
  out->set_bottleneck(BottleneckOf(run.TypicalStep()));
  out->clear_devices();
  if (config.parallel.device_count() > 1) {
    WriteDeviceShares(config, run.model, run.stages, run.solution,
                      run.unclaimed_share, out->mutable_devices());
  }
}

Figures WriteSolution(const RunConfig& config, const RuntimeChoice& choice,
                      v1::Evaluation* out) {
  const PreparedCatalog& catalog = config.catalog;
  const Cell& cell = config.cell;
  const DeviceRuntime& runtime = *choice.runtime;
  SolvedRun run(config, choice);
  run.Load();
  const v1::Fit fit = run.fit();
  const int named = RuntimeToName(config, runtime, fit);
  WriteRuntime(catalog, named, runtime.backend, out->mutable_options());
  if (fit != v1::FIT_UNSUPPORTED) {
    WriteCapacity(run, out);
    WriteParallelPlan(config, out);
    out->set_kernel(choice.kernel);
  }
  if (!Runs(fit)) {
    WriteFailure(fit, out);
    ExplainFit(*cell.machine, run.model, run.device.memory, run.solution,
               out->mutable_reason());
    return {.fit = fit};
  }
  out->set_fit(fit);
  out->clear_reason();
  if (fit == v1::FIT_OFFLOAD)
    WritePlacement(config, run.solution.placement, out->mutable_options());
  WriteSpeed(run,
             SpreadOf(catalog.contents().calibration().spreads(), cell,
                      EvidenceOf(*runtime.profile, runtime.measured), fit),
             catalog.contents().runtimes(named), out->mutable_speed());
  WriteScore(catalog, run.model.score, run.solution.score, out);
  WriteBasis(run, runtime, out);
  return run.Gist();
}

}  // namespace

void WriteEvaluation(const PreparedCatalog& catalog, const Cell& cell,
                     v1::Evaluation* evaluation) {
  v1::Options* options = evaluation->mutable_options();
  const TokenCounts tokens = ResolveTokenCounts(
      cell.options, catalog.contents().workloads(cell.workload),
      cell.model->entry->max_context_tokens());
  WriteIdentity(catalog, cell, evaluation);
  evaluation->clear_caveats();
  evaluation->clear_serving();
  WriteResolvedOptions(catalog, cell, tokens, options);
  Figures figures;
  const RuntimeChoice choice = ChooseRuntime(catalog, cell);
  if (choice.runtime == nullptr) {
    WriteFailure(v1::FIT_UNSUPPORTED, evaluation);
    ExplainNoRuntime(catalog, cell, choice, evaluation->mutable_reason());
    evaluation->set_published_file_known(
        cell.model->quants[cell.quant].published);
  } else {
    const RunConfig config(catalog, cell, *choice.runtime);
    options->set_flash_attention(config.flash_attention);
    if (!config.rule.cache_type().empty())
      options->set_kv_cache_type(config.cache_type.id());
    options->set_micro_batch_tokens(config.micro_batch_tokens);
    evaluation->set_published_file_known(config.file.published);
    if (!IsRefused(config)) {
      figures = WriteSolution(config, choice, evaluation);
    } else {
      WriteRuntime(catalog, choice.runtime->stack.runtime,
                   choice.runtime->backend, options);
      WriteFailure(v1::FIT_UNSUPPORTED, evaluation);
      ExplainRefusal(config, evaluation->mutable_reason());
    }
  }
  evaluation->set_too_slow(
      IsTooSlow(catalog.contents().workloads(cell.workload), figures));
  evaluation->set_verdict(VerdictOf(catalog.contents(), cell, figures,
                                    evaluation->serving().saturated()));
  const MachineCost cost = CostOfRun(catalog, cell, figures);
  WriteCost(cost, cell.buyer->terms, OutputTokensPerSecond(*evaluation),
            evaluation);
  WriteCaveats(cell, tokens, cost.devices, evaluation);
}

}  // namespace fitmatrix
