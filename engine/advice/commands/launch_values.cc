#include "engine/advice/commands/launch_values.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "catalog/base/fields.h"
#include "catalog/base/units.h"
#include "catalog/launch_template.h"
#include "engine/advice/commands/memory_shares.h"
#include "engine/estimate/drafter.h"

namespace fitmatrix {
namespace {

// llama.cpp deals out the output matrix and any stored draft layers as further
// layers, after the others. Counts that add up to its own give exact shares.
void SetLayerSplit(const CommandWriter& writer, v1::LaunchValues& values) {
  const EvaluatedCell& current = writer.current;
  const v1::Layout& layout = current.cell.model->layout;
  int32_t undealt = writer.offloaded() ? current.options().gpu_layers()
                                       : layout.layer_count() + 1 +
                                             layout.stored_draft_layer_count();
  if (undealt == 0) return;
  std::vector<int32_t> counts;
  const auto& devices = current.evaluation.devices();
  for (int i = 0; i < devices.size();
       i += devices.size() / current.evaluation.parallel().pipeline()) {
    counts.push_back(devices[i].layer_count());
    undealt -= counts.back();
  }
  values.set_layer_partition(absl::StrJoin(counts, ","));
  counts.back() += undealt;
  values.set_layer_split(absl::StrJoin(counts, ","));
}

void SetParallelPlan(const CommandWriter& writer, v1::LaunchValues& values) {
  const v1::ParallelPlan& plan = writer.current.evaluation.parallel();
  const auto if_several = [](int32_t count) { return count > 1 ? count : 0; };
  values.set_tensor_parallel_count(if_several(plan.tensor()));
  values.set_pipeline_parallel_count(if_several(plan.pipeline()));
  values.set_expert_parallel_count(if_several(plan.expert()));
  values.set_attention_data_parallel_count(if_several(plan.attention_data()));
  values.set_stage_device_count(
      if_several(plan.tensor() * plan.attention_data()));
  if (plan.pipeline() > 1) SetLayerSplit(writer, values);
}

void SetBatchLimits(const CommandWriter& writer, v1::LaunchValues& values) {
  const EvaluatedCell& current = writer.current;
  const int32_t groups =
      std::max(1, current.evaluation.parallel().attention_data());
  values.set_group_request_count((current.SlotCount() + groups - 1) / groups);
  const int32_t slots = groups * values.group_request_count();
  values.set_running_request_count(slots);
  values.set_total_context_tokens(int64_t{current.options().context_tokens()} *
                                  slots);
  values.set_stage_micro_batch_tokens(
      groups > 1 ? groups * current.options().micro_batch_tokens()
                 : writer.stated_micro_batch_tokens());
  if (current.cell.model->cache.state_elements > 0) {
    values.set_state_slot_count(static_cast<int32_t>(
        slots *
        KnownOr(current.FindEngine()->rules().server().state_copies(), 1)));
  }
}

void SetModelNeeds(const CommandWriter& writer, v1::LaunchValues& values) {
  const v1::Model& model = writer.current.model();
  const v1::Launch& launch = writer.runtime.launch();
  if (const v1::OutputParser* parser =
          FindParser(launch.tool_call_parsers(), model.tool_call_format()))
    values.set_tool_call_parser(parser->name());
  if (const v1::OutputParser* parser =
          FindParser(launch.reasoning_parsers(), model.reasoning_format()))
    values.set_reasoning_parser(parser->name());
  values.set_needs_remote_code(model.needs_remote_code());
  values.set_model_type(model.model_type());
  values.set_cache_block_tokens(writer.FindModelRule().cache_block_tokens());
}

void SetNodes(const CommandWriter& writer, bool first_node,
              v1::LaunchValues& values) {
  const int32_t count = writer.NodeCount();
  if (count == 1) return;
  values.set_node_count(count);
  values.set_node_device_count(writer.current.options().device_count() / count);
  values.set_head_address(std::string(kHeadAddressVariable));
  if (first_node) {
    values.set_node_rank("0");
  } else {
    values.set_node_rank(count == 2 ? "1" : std::string(kNodeRankVariable));
  }
}

void SetSpeculation(const CommandWriter& writer, v1::LaunchValues& values) {
  const Cell& cell = writer.current.cell;
  // A flag for what cannot be loaded would stop the command from starting.
  if (!cell.options.has_speculation() || AssumesMtp(cell)) return;
  if (cell.draft_model != nullptr) {
    const std::optional<LaunchFile> draft = writer.FindDraftFile();
    if (!draft.has_value()) return;
    values.set_draft_file(draft->location);
    values.set_draft_file_label(draft->label);
  }
  const v1::Speculation& speculation = cell.options.speculation();
  values.set_speculation_method(speculation.method());
  values.set_draft_tokens(speculation.draft_tokens());
  values.set_verified_tokens(speculation.draft_tokens() + 1);
}

// An engine keeps old prompts' caches in the host's memory, which the run may
// need itself.
void SetPromptCache(const EvaluatedCell& current, v1::LaunchValues& values) {
  const v1::Memory& memory = current.memory();
  const v1::EngineRules& engine = current.FindEngine()->rules();
  const double usual_gib =
      engine.prompt_cache_gib() + (engine.prompt_cache_count() *
                                   memory.kv_cache_gib() / current.SlotCount());
  const double spare_gib =
      current.HasDedicatedMemory()
          ? current.options().host_memory_gib() - memory.host_needed_gib()
          : memory.available_gib() - memory.required_gib();
  // A host memory of 0 only forbids offload.
  if (spare_gib >= usual_gib || usual_gib == 0 ||
      (current.HasDedicatedMemory() &&
       current.options().host_memory_gib() == 0))
    return;
  values.set_prompt_cache_mib(
      static_cast<int32_t>(1024 * std::max(0.0, spare_gib)));
  values.set_prompt_cache_bytes(int64_t{values.prompt_cache_mib()} << 20);
}

// A custom device that says nothing of its formats is not taken for an old one.
std::optional<bool> SupportsBf16(const Machine& machine) {
  std::optional<bool> all;
  for (const LikeDevices& group : machine.groups) {
    const v1::Hardware& device = *group.device->entry;
    if (device.supports_bf16() || !device.compute_capability().empty()) {
      all = all.value_or(true) && device.supports_bf16();
    }
  }
  return all;
}

}  // namespace

const v1::OutputParser* FindParser(
    const google::protobuf::RepeatedPtrField<v1::OutputParser>& parsers,
    const std::string& format) {
  for (const v1::OutputParser& parser : parsers) {
    if (absl::c_linear_search(parser.formats(), format)) return &parser;
  }
  return nullptr;
}

NamedValues::NamedValues(const CommandWriter& writer, const LaunchFile* file,
                         LaunchPlace place)
    : options_(writer.current.options()) {
  const EvaluatedCell& current = writer.current;
  if (!writer.offloaded()) options_.clear_gpu_layers();
  if (!writer.offloaded() || options_.cpu_moe_layers() == 0) {
    options_.clear_cpu_moe_layers();
  }
  options_.set_micro_batch_tokens(writer.stated_micro_batch_tokens());
  if (file != nullptr) {
    values_.set_file(file->location);
    values_.set_file_label(file->label);
  }
  values_.set_host(place == LaunchPlace::kContainer ? "0.0.0.0" : "127.0.0.1");
  values_.set_port(writer.runtime.port());
  values_.set_answer_tokens(options_.context_tokens() -
                            options_.cached_tokens() -
                            options_.prompt_tokens());
  SetParallelPlan(writer, values_);
  SetBatchLimits(writer, values_);
  SetMemoryShares(current, values_);
  SetModelNeeds(writer, values_);
  SetNodes(writer, place != LaunchPlace::kOtherNode, values_);
  SetSpeculation(writer, values_);
  SetPromptCache(current, values_);
  if (current.cell.model->vision_parameter_count > 0)
    values_.set_loads_vision(current.memory().vision_gib() > 0);
  if (const std::optional<bool> bf16 = SupportsBf16(current.machine()))
    values_.set_supports_bf16(*bf16);
}

std::optional<std::string> NamedValues::Find(absl::string_view name) const {
  const google::protobuf::FieldDescriptor& field = *FindLaunchField(name);
  return field.containing_type() == v1::Options::descriptor()
             ? FieldText(options_, field)
             : FieldText(values_, field);
}

}  // namespace fitmatrix
