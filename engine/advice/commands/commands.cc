#include "engine/advice/commands/commands.h"

#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/format.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/commands/command_writer.h"
#include "engine/advice/commands/flag_table.h"
#include "engine/advice/commands/lm_studio.h"
#include "engine/advice/commands/ollama.h"
#include "engine/advice/findings.h"
#include "engine/answer/verdict.h"
#include "engine/estimate/drafter.h"

namespace fitmatrix {
namespace {

void WriteLaunch(const CommandWriter& writer) {
  if (!writer.runtime.has_launch()) {
    return writer.Decline("unknown_runtime", "its command line is not known.");
  }
  if (writer.runtime.launch().script() != v1::LAUNCH_SCRIPT_UNSPECIFIED &&
      writer.NodeCount() > 1) {
    return writer.DeclineSeveralNodes();
  }
  switch (writer.runtime.launch().script()) {
    case v1::LAUNCH_SCRIPT_OLLAMA:
      return WriteOllamaCommands(writer);
    case v1::LAUNCH_SCRIPT_LM_STUDIO:
      return WriteLmStudioCommand(writer);
    default:
      return WriteFlagTableCommands(writer);
  }
}

void NoteNamedRepository(const CommandWriter& writer, Findings* notes) {
  const EvaluatedCell& run = writer.current;
  const std::optional<LaunchFile> users = FindUsersFile(run);
  if (!users || users->is_local()) return;
  // Ollama's estimate is for its library's file, where that differs.
  const bool of_library =
      writer.runtime.launch().script() == v1::LAUNCH_SCRIPT_OLLAMA &&
      run.cell.model->quants[run.cell.quant].ollama_file.offered();
  if (users->origin == LaunchFile::Origin::kNamedRepository || of_library) {
    AddFinding("named_repository",
               "It loads the repository that you named, whose file's size may "
               "differ from the estimate's.",
               notes);
  }
}

// Adds the commands of one runtime. `run` is `current` under that runtime.
void AddCommandsOf(const EvaluatedCell& current, const EvaluatedCell& run,
                   const v1::Runtime& runtime, v1::EvaluateResponse* report) {
  const CommandWriter writer = {
      .current = run,
      .runtime = runtime,
      .evaluated = runtime.id() == current.options().runtime(),
      .report = report};
  if (!run.runs()) {
    // That MLX is for Macs, or vLLM not for GGUF, needs no saying.
    const v1::Reason& reason = run.evaluation.reason();
    if (run.FindEngine() != nullptr &&
        reason.code() != v1::REASON_CODE_RUNTIME_HARDWARE) {
      writer.Decline("cannot_reproduce", ReasonText(reason));
    }
    return;
  }
  const int first = report->commands_size();
  WriteLaunch(writer);
  if (report->commands_size() == first) return;
  NoteNamedRepository(writer, report->mutable_commands(first)->mutable_notes());
  if (run.options().speculation().method() == "mtp" && !AssumesMtp(run.cell) &&
      run.FindEngine()->rules().format() == v1::WEIGHT_FORMAT_GGUF) {
    AddFinding("needs_mtp_file",
               "MTP needs a GGUF file that kept the model's MTP layer, and "
               "this one is not known to. "
               "Publishers often put those in a repository of their own, with "
               "MTP in its name.",
               report->mutable_commands(first)->mutable_notes());
  }
  if (run.FindEngine() == current.FindEngine() &&
      writer.backend() == current.options().backend() &&
      run.memory().weights_gib() == current.memory().weights_gib() &&
      run.memory().offloaded_gib() == current.memory().offloaded_gib()) {
    return;
  }
  for (int i = first; i < report->commands_size(); ++i) {
    AddFinding(
        "other_figures",
        absl::StrCat("This runtime has figures of its own: it ",
                     FitText(run.evaluation.fit()), " in ",
                     GibText(run.memory().required_gib()), " at ",
                     RateText(run.speed().decode_tokens_per_second()), "."),
        report->mutable_commands(i)->mutable_notes());
  }
}

void NoteMachine(const EvaluatedCell& current, Findings* notes) {
  // A node with more devices than a computer of their kind holds is a rack.
  if (current.machine().is_bare() && current.options().device_count() > 1 &&
      current.machine().links.devices_per_node >
          current.cell.device().node_rule->devices_per_node()) {
    AddFinding("rack",
               "The commands are for one computer, but a rack of these devices "
               "is several. If yours are not all in one, give the machine's "
               "devices_per_node for commands that join them.",
               notes);
  }
  if (current.machine().mixed) {
    const std::string order = absl::StrJoin(
        current.machine().groups, ", then ",
        [](std::string* out, const LikeDevices& group) {
          out->append(DevicesText(group.device->entry->name(), group.count));
        });
    AddFinding(
        "device_order",
        absl::StrCat(
            "The layers are divided for the order ", order,
            ". If the runtime numbers the devices otherwise, reorder them",
            current.options().backend() == "cuda"
                ? " with CUDA_VISIBLE_DEVICES."
                : "."),
        notes);
  }
  if (current.machine().mixed && current.options().backend() == "vulkan") {
    AddFinding("vulkan_build",
               "These devices work together only through Vulkan, so use a "
               "build of the runtime that has that backend.",
               notes);
  }
}

}  // namespace

void WriteOwnCommands(const EvaluatedCell& current,
                      v1::EvaluateResponse* report) {
  const auto& runtimes = current.catalog().runtimes();
  AddCommandsOf(current, current,
                runtimes[IndexOfId(runtimes, current.options().runtime())],
                report);
  if (!report->commands().empty())
    NoteMachine(current, report->mutable_command_notes());
}

void WriteCommands(const EvaluatedCell& current, v1::EvaluateResponse* report) {
  if (!current.runs()) {
    AddFinding("does_not_run", "There is no command, because it does not run.",
               report->mutable_command_notes());
    return;
  }
  const auto& runtimes = current.catalog().runtimes();
  const int own = IndexOfId(runtimes, current.options().runtime());
  AddCommandsOf(current, current, runtimes[own], report);

  // A placement that nobody asked for is each runtime's own to make.
  Cell cell = AsResolved(current);
  if (!current.cell.placed_by_hand()) cell = WithAutomaticPlacement(cell);
  v1::Evaluation evaluation;
  for (int i = 0; i < runtimes.size(); ++i) {
    if (i == own) continue;
    cell.runtime = i;
    current.estimator.Evaluate(cell, &evaluation);
    AddCommandsOf(current, {current.estimator, cell, evaluation}, runtimes[i],
                  report);
  }
  if (report->commands().empty()) return;
  NoteMachine(current, report->mutable_command_notes());
  if ((current.cell.file_gib > 0 || current.model().has_weights_file()) &&
      !FindUsersFile(current).has_value()) {
    AddFinding("own_file",
               "The estimate is for your own file. The commands fetch the "
               "published one, whose size may differ.",
               report->mutable_command_notes());
  }
}

}  // namespace fitmatrix
