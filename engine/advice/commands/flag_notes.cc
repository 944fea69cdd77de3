#include "engine/advice/commands/flag_notes.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "catalog/base/format.h"

namespace fitmatrix {
namespace {

void NoteWhatIsNotSet(const CommandWriter& writer, const NamedValues& values,
                      const WrittenFlags& flags, Findings* notes) {
  const v1::Options& options = writer.current.options();
  if (!flags.Use({"context_tokens", "total_context_tokens"})) {
    AddFinding("no_context_flag",
               absl::StrCat("The command sets no limit on context, so the "
                            "cache may outgrow the estimate, which is for ",
                            CountText(options.context_tokens()), " tokens."),
               notes);
  }
  std::vector<std::string> missing;
  // The first name is the option, and any others stand for it.
  const auto need = [&](bool matters,
                        std::initializer_list<absl::string_view> names) {
    const std::optional<std::string> value = values.Find(*names.begin());
    if (matters && value.has_value() && !flags.Use(names)) {
      missing.push_back(absl::StrCat(*names.begin(), "=", *value));
    }
  };
  need(options.gpu_layers() <= writer.current.cell.model->layout.layer_count(),
       {"gpu_layers"});
  need(true, {"cpu_moe_layers"});
  need(!writer.default_cache() || !writer.FindModelRule().cache_type().empty(),
       {"kv_cache_type"});
  need(!options.flash_attention(), {"flash_attention"});
  need(!writer.current.HasDefaultMicroBatch(),
       {"micro_batch_tokens", "stage_micro_batch_tokens"});
  need(!options.has_traffic() && options.concurrency() > 1,
       {"concurrency", "running_request_count", "group_request_count"});
  need(options.has_traffic(), {"running_request_count", "group_request_count"});
  need(true, {"expert_parallel_count"});
  need(true, {"attention_data_parallel_count"});
  need(writer.current.FindEngine()->rules().has_server(),
       {"memory_utilization", "memory_share", "static_memory_share",
        "cache_memory_share"});
  need(options.device_count() > 1,
       {"device_count", "stage_device_count", "attention_data_parallel_count",
        "tensor_parallel_count", "pipeline_parallel_count", "layer_split",
        "layer_partition"});
  if (values.Find("prompt_cache_mib").has_value()) {
    AddFinding(
        "prompt_cache",
        flags.Use({"prompt_cache_mib", "prompt_cache_bytes"})
            ? "Old prompts' caches are limited to the memory that is left."
            : "It keeps old prompts' caches too, for which little memory is "
              "left.",
        notes);
  }
  if (options.has_speculation() && !flags.Use({"draft_tokens"})) {
    AddFinding("no_speculation",
               values.Find("draft_tokens").has_value()
                   ? "No flag is known for this speculation, which the "
                     "estimate relies on."
                   : "The command does not speculate, since no published "
                     "drafter is known.",
               notes);
  }
  if (!flags.Use({"layer_split", "layer_partition"}))
    writer.NoteOwnSplit(notes);
  if (missing.empty()) return;
  AddFinding(
      "no_flag",
      absl::StrCat("No flag is known for ", absl::StrJoin(missing, " or "),
                   ", which the estimate relies on."),
      notes);
}

void NoteParsers(const CommandWriter& writer, Findings* notes) {
  const v1::Model& model = writer.current.model();
  const v1::Launch& launch = writer.runtime.launch();
  // Returns whether the runtime needs a parser, and none is known.
  const auto lacks = [&](const auto& parsers, const std::string& format) {
    const v1::OutputParser* parser = FindParser(parsers, format);
    if (parser != nullptr && !parser->note().empty())
      AddFinding("parser_setup", parser->note(), notes);
    return parser == nullptr && !parsers.empty();
  };
  if (lacks(launch.tool_call_parsers(), model.tool_call_format()) &&
      (HasCapability(model, v1::CAPABILITY_TOOLS) ||
       model.capabilities().empty())) {
    AddFinding(
        "no_tool_parser",
        "No parser is known for this model's tool calls in this runtime, "
        "so an agent's requests will be refused or answered as text.",
        notes);
  }
  if (lacks(launch.reasoning_parsers(), model.reasoning_format()) &&
      HasCapability(model, v1::CAPABILITY_REASONING)) {
    AddFinding("no_reasoning_parser",
               "No parser is known for this model's reasoning in this runtime, "
               "so it will come as part of the answer.",
               notes);
  }
}

void NoteMemoryShare(const EvaluatedCell& current, const std::string& share,
                     Findings* notes) {
  const double stated = current.options().memory_utilization();
  if (stated > 0 && share != absl::StrCat(stated)) {
    AddFinding(
        "share_lowered",
        absl::StrCat("It would not start with a share of ", stated,
                     ", since only ", share, " of the memory is free by then."),
        notes);
  } else if (current.evaluation.fit() == v1::FIT_TIGHT) {
    AddFinding("needs_idle_device",
               "It starts only if nothing else is using the device, not even a "
               "desktop.",
               notes);
  }
}

}  // namespace

void NoteFlags(const CommandWriter& writer, const NamedValues& values,
               const WrittenFlags& flags, Findings* notes) {
  NoteWhatIsNotSet(writer, values, flags, notes);
  if (flags.Use({"needs_remote_code"})) {
    AddFinding("remote_code",
               "The command permits Python code from the model's repository to "
               "run with your rights. Use it only if you trust its publisher.",
               notes);
  }
  if (const std::string& type = writer.FindModelRule().cache_type();
      !type.empty()) {
    AddFinding(
        "required_cache",
        absl::StrCat(writer.runtime.name(), " runs this model only with the ",
                     type, " cache type, so the figures are for that."),
        notes);
  }
  const std::optional<std::string> share = values.Find("memory_share");
  if (share.has_value() && flags.Use({"memory_share"}) &&
      writer.current.FindEngine()->rules().has_server())
    NoteMemoryShare(writer.current, *share, notes);
  NoteParsers(writer, notes);
}

}  // namespace fitmatrix
