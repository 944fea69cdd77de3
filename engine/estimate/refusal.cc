#include "engine/estimate/refusal.h"

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "catalog/index_of_id.h"
#include "engine/estimate/drafter.h"
#include "engine/estimate/plan_fault.h"

namespace fitmatrix {
namespace {

// Appends to the old message's buffer, since a sweep explains millions of
// cells.
template <typename... Pieces>
void Explain(v1::Reason* reason, v1::ReasonCode code, const Pieces&... pieces) {
  reason->set_code(code);
  reason->mutable_message()->clear();
  absl::StrAppend(reason->mutable_message(), pieces...);
}

// Returns why the cell cannot speculate as it asks, or "" if it can.
std::string SpeculationFault(const RunConfig& config) {
  // As llama.cpp allows: embeddings are padded to different sizes.
  constexpr int32_t kVocabularySlack = 128;
  if (FindSpeculationSupport(config) == nullptr) {
    return absl::StrCat(config.runtime.name(),
                        " has no option to speculate by the ",
                        config.cell.options.speculation().method(), " method.");
  }
  const PreparedModel* draft = config.cell.draft_model;
  if (draft == nullptr) return "";
  const PreparedModel& model = config.model();
  if (draft->entry->parameter_count() >= model.entry->parameter_count())
    return "The draft model must be smaller than the model.";
  if (draft->entry->has_layout() && model.entry->has_layout() &&
      std::abs(draft->layout.vocab_size() - model.layout.vocab_size()) >
          kVocabularySlack) {
    return absl::StrCat(
        "The draft model has another vocabulary: ", draft->layout.vocab_size(),
        " tokens, where the model has ", model.layout.vocab_size(), ".");
  }
  return DraftQuant(config) == kNoIndex
             ? absl::StrCat("The draft model comes in no quant that ",
                            config.runtime.name(), " drafts with.")
             : "";
}

void ExplainConcurrency(const RunConfig& config, v1::Reason* reason) {
  constexpr v1::ReasonCode kCode = v1::REASON_CODE_CONCURRENCY;
  const std::string& runtime = config.runtime.name();
  if (config.rule.single_user()) {
    Explain(reason, kCode, runtime,
            " serves this family of models to one user at a time.");
  } else if (config.serves_one_at_a_time()) {
    Explain(reason, kCode, runtime,
            " serves models with recurrent layers to one user at a time.");
  } else if (config.speculates_for_one_user()) {
    Explain(reason, kCode, runtime, " speculates for one user at a time.");
  } else if (config.slot_count <= config.limits.max_concurrency()) {
    Explain(reason, kCode, "A micro-batch of ",
            PluralText(config.micro_batch_tokens, "token"),
            " cannot hold one for each user; raise micro_batch_tokens.");
  } else {
    Explain(reason, kCode, runtime, " serves at most ",
            PluralText(config.limits.max_concurrency(), "user"), " at once.");
  }
}

void ExplainModel(const v1::Runtime& runtime, const v1::Model& model,
                  absl::string_view why, v1::Reason* reason) {
  Explain(reason, v1::REASON_CODE_MODEL_RUNTIME, runtime.name(),
          " does not run the ", model.model_type(), " architecture here. It ",
          why, ".");
}

// Explains why no other quant would help, if that is so: the machine lacks the
// runtime, or the runtime lacks the model. Returns whether it did.
bool ExplainWhateverTheQuant(const PreparedCatalog& catalog, const Cell& cell,
                             int index, v1::Reason* reason) {
  const v1::Runtime& runtime = catalog.contents().runtimes(index);
  const v1::Model& model = *cell.model->entry;
  absl::string_view why;
  for (const DeviceRuntime& each : cell.machine->runtimes()) {
    if (each.stack.runtime != index) continue;
    why =
        StackLimits(catalog.contents(), each.stack).WhyNot(model.model_type());
    if (why.empty()) return false;
  }
  constexpr v1::ReasonCode kCode = v1::REASON_CODE_RUNTIME_HARDWARE;
  const bool mixed = cell.machine->mixed;
  if (!why.empty()) {
    ExplainModel(runtime, model, why, reason);
  } else if (mixed || runtime.requirement().empty()) {
    Explain(reason, kCode, runtime.name(), " does not run on ",
            mixed ? "these devices together." : "this device.");
  } else {
    Explain(reason, kCode, runtime.name(), " needs ", runtime.requirement(),
            ".");
  }
  return true;
}

// What an offload that the host cannot hold needs of it. A placement that was
// left open is the usual one, which frees headroom too, so less would do.
std::string HostNeedText(const ModelTerms& model, const Solution& solution,
                         float host_gib) {
  const bool by_hand = model.offloadable.placed_by_hand > 0;
  const float need_gib = LeastHostGib(model, solution);
  const std::string has = GibText(host_gib);
  // The least may be within the host's memory, where whole layers are not.
  if (need_gib <= host_gib || GibText(need_gib) == has) {
    return absl::StrCat("a little more than the host's ", has);
  }
  return absl::StrCat(by_hand ? "" : "at least ", GibText(need_gib),
                      " where the host has ", has);
}

}  // namespace

v1::ReasonCode RefusalOf(const RunConfig& config) {
  const Cell& cell = config.cell;
  const PreparedModel& model = config.model();
  if (config.limits.excludes_models() &&
      !config.limits.WhyNot(model.entry->model_type()).empty()) {
    return v1::REASON_CODE_MODEL_RUNTIME;
  }
  if (!config.has_file()) {
    return v1::REASON_CODE_QUANT_MODEL;
  }
  const int32_t limit = model.entry->max_context_tokens();
  if (limit > 0 && config.tokens.context > limit) {
    return v1::REASON_CODE_CONTEXT_LIMIT;
  }
  if (cell.options.image_count() > 0 &&
      (model.vision_parameter_count == 0 ||
       config.runtime.vision() == v1::VISION_LOADING_NEVER)) {
    return v1::REASON_CODE_IMAGES;
  }
  if (config.speculates() && !SpeculationFault(config).empty()) {
    return v1::REASON_CODE_SPECULATION;
  }
  if (config.quantized_cache()) {
    const int32_t block = config.cache_type.block_size();
    if (!config.flash_attention || model.cache.head_size_divisor % block != 0) {
      return v1::REASON_CODE_CACHE_TYPE;
    }
  }
  if (cell.options.cpu_moe_layers() > 0 &&
      model.dimensions.expert_layer_count > 0 &&
      !config.limits.offloads_experts()) {
    return v1::REASON_CODE_PLACEMENT;
  }
  // Every runtime allows one device and one user, as most cells of a sweep ask.
  const int32_t devices = cell.options.device_count();
  const PlanFault fault = config.division.fault;
  if (fault != PlanFault::kNone && fault != PlanFault::kOneDevice)
    return v1::REASON_CODE_PARALLEL_PLAN;
  if (devices > 1 && (fault == PlanFault::kOneDevice ||
                      devices > config.limits.max_device_count() ||
                      config.parallel.pipeline > model.layout.layer_count())) {
    return v1::REASON_CODE_DEVICE_COUNT;
  }
  if (config.slices_on_request() &&
      (!config.flash_attention || cell.placed_by_hand()))
    return v1::REASON_CODE_PARALLEL_PLAN;
  if (config.slot_count > 1 && config.slot_count > config.MostSlots()) {
    return v1::REASON_CODE_CONCURRENCY;
  }
  return v1::REASON_CODE_UNSPECIFIED;
}

void ExplainNoRuntime(const PreparedCatalog& catalog, const Cell& cell,
                      const RuntimeChoice& choice, v1::Reason* reason) {
  const std::string& quant = catalog.contents().quants(cell.quant).id();
  const std::vector<int>& usual =
      catalog.runtimes().default_runtimes[cell.quant];
  if (!cell.runtime.has_value() && usual.empty()) {
    Explain(reason, choice.refusal, quant, " has no usual runtime; name one.");
    return;
  }
  int index = cell.runtime.has_value() ? *cell.runtime : usual.front();
  if (choice.nearest != nullptr) index = choice.nearest->stack.runtime;
  if (ExplainWhateverTheQuant(catalog, cell, index, reason)) return;
  const std::string& runtime = catalog.contents().runtimes(index).name();
  const absl::string_view here =
      cell.machine->mixed ? "these devices together" : "this device";
  switch (choice.refusal) {
    case v1::REASON_CODE_QUANT_RUNTIME:
      Explain(reason, choice.refusal, runtime, " does not load ", quant, ".");
      break;
    case v1::REASON_CODE_QUANT_HARDWARE: {
      const v1::QuantSupport& support = catalog.runtimes().SupportOf(
          choice.nearest->stack.engine, cell.quant);
      Explain(reason, choice.refusal, runtime, " has no ", quant,
              " kernel for ",
              cell.machine->mixed ? "one of these devices" : "this device",
              ". It needs ", support.requirement(), ".");
      break;
    }
    case v1::REASON_CODE_CACHE_TYPE:
      Explain(reason, choice.refusal, runtime, " does not offer the ",
              catalog.contents().cache_types(cell.cache_type).id(),
              " cache type on ", here, ".");
      break;
    case v1::REASON_CODE_PLACEMENT:
      Explain(reason, choice.refusal, runtime,
              " takes no gpu_layers or cpu_moe_layers for ", quant, ".");
      break;
    default:
      Explain(reason, choice.refusal, runtime, " does not run ", quant, " on ",
              here, cell.backend.has_value() ? " through " : "",
              cell.backend.has_value()
                  ? catalog.runtimes().backends[*cell.backend]
                  : "",
              ".");
  }
}

void ExplainRefusal(const RunConfig& config, v1::Reason* reason) {
  const v1::Model& model = *config.model().entry;
  const std::string& quant =
      config.catalog.contents().quants(config.cell.quant).id();
  const std::string& runtime = config.runtime.name();
  const v1::ReasonCode code = RefusalOf(config);
  switch (code) {
    case v1::REASON_CODE_QUANT_MODEL:
      if (config.file.offer == ModelFile::Offer::kNeedsExperts) {
        Explain(reason, code, quant, " is only for models with experts.");
      } else {
        Explain(reason, code, "The model was released in ",
                model.native_quant(), "; ", quant,
                " would save little or no memory and add no quality. "
                "If you have such a file, give its file_gib.");
      }
      break;
    case v1::REASON_CODE_CONTEXT_LIMIT:
      Explain(reason, code, "A context of ", config.tokens.context,
              " tokens is past the model's limit of ",
              model.max_context_tokens(), ".");
      break;
    case v1::REASON_CODE_CACHE_TYPE:
      Explain(
          reason, code,
          config.flash_attention
              ? "The model's head size is not whole blocks of that cache type."
              : "A quantized cache needs flash attention.");
      break;
    case v1::REASON_CODE_PLACEMENT:
      Explain(reason, code, runtime,
              " has no option to keep experts on the host.");
      break;
    case v1::REASON_CODE_MODEL_RUNTIME:
      ExplainModel(config.runtime, model,
                   config.limits.WhyNot(model.model_type()), reason);
      break;
    case v1::REASON_CODE_DEVICE_COUNT:
      if (config.parallel.device_count() == 1) {
        Explain(reason, code, runtime, " is estimated on one device only.");
      } else if (const int32_t layers = config.model().layout.layer_count();
                 config.parallel.pipeline > layers) {
        Explain(reason, code, runtime,
                " would give each device whole layers, and the model has ",
                layers, " for ", config.parallel.pipeline,
                config.parallel.stage_device_count() > 1 ? " stages."
                                                         : " devices.");
      } else {
        Explain(reason, code, runtime, " uses at most ",
                PluralText(config.limits.max_device_count(), "device"), ".");
      }
      break;
    case v1::REASON_CODE_IMAGES:
      if (config.model().vision_parameter_count == 0) {
        Explain(reason, code, "The model is not known to read images.");
      } else {
        Explain(reason, code, runtime, " does not read images.");
      }
      break;
    case v1::REASON_CODE_SPECULATION:
      Explain(reason, code, SpeculationFault(config));
      break;
    case v1::REASON_CODE_PARALLEL_PLAN:
      Explain(reason, code, PlanFaultText(config));
      break;
    default:
      ExplainConcurrency(config, reason);
  }
}

float LeastHostGib(const ModelTerms& model, const Solution& solution) {
  return model.memory.host_weights_gib +
         (model.offloadable.placed_by_hand > 0
              ? solution.placement.offloaded_gib
              : Max(LeastToMoveGib(model.memory, model.offloadable,
                                   solution.footprint),
                    0));
}

void ExplainFit(const Machine& machine, const ModelTerms& model,
                const DeviceMemory& device, const Solution& solution,
                v1::Reason* reason) {
  const Footprint& footprint = solution.footprint;
  const Placement& placement = solution.placement;
  if (model.memory.device_count > device.max_device_count) {
    const Device& limiting = *machine.limiting_device;
    const std::string& why = limiting.node_rule->reason();
    return Explain(
        reason, v1::REASON_CODE_DEVICE_COUNT,
        machine.mixed ? limiting.entry->name() + " cannot join the others. "
                      : "",
        why.empty() ? "No network is known to join more of these devices."
                    : why);
  }
  if (placement.fit == v1::FIT_UNSUPPORTED) {
    return Explain(
        reason, v1::REASON_CODE_PLACEMENT,
        "This device shares the host's memory, so offload frees none.");
  }
  const float host_gib = HostGib(model.offloadable, device);
  const float moved = host_gib > 0 ? placement.offloaded_gib : 0;
  const bool host_short =
      moved > 0 && !HostHolds(model.memory, model.offloadable, device, moved);
  const float kept_gib = footprint.required_gib - (host_short ? 0 : moved);
  const bool pool_holds =
      model.memory.stage_count > 1 &&
      kept_gib - footprint.headroom_gib <= footprint.available_gib;
  Explain(
      reason,
      host_short ? v1::REASON_CODE_HOST_MEMORY : v1::REASON_CODE_DEVICE_MEMORY,
      "It needs ", GibText(kept_gib),
      moved > 0 && !host_short ? " after offload" : "", " where ",
      GibText(footprint.available_gib), " is available",
      pool_holds ? ", but in whole layers some device overflows" : "",
      host_short
          ? ", and offload needs " + HostNeedText(model, solution, host_gib)
          : "",
      ".");
}

}  // namespace fitmatrix
