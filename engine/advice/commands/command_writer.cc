#include "engine/advice/commands/command_writer.h"

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/advice/findings.h"
#include "engine/answer/runtime_choice.h"
#include "engine/estimate/drafter.h"
#include "engine/estimate/run_config.h"
#include "engine/machine/device_matcher.h"
#include "engine/runtime/stack_limits.h"

namespace fitmatrix {

std::optional<LaunchFile> CommandWriter::FindFile() const {
  if (std::optional<LaunchFile> file = FindUsersFile(current)) return file;
  return FindArtifact(current.model(), current.quant().id(),
                      RepositoryKind(current.FindEngine()->rules().format()));
}

std::optional<LaunchFile> CommandWriter::FindDraftFile() const {
  const PreparedCatalog& catalog = current.estimator.catalog();
  const RunConfig config(catalog, current.cell,
                         *ChooseRuntime(catalog, current.cell).runtime);
  return FindArtifact(*current.cell.draft_model->entry,
                      current.catalog().quants(DraftQuant(config)).id(),
                      RepositoryKind(config.engine.format()));
}

const v1::ModelRule& CommandWriter::FindModelRule() const {
  const PreparedCatalog& catalog = current.estimator.catalog();
  return StackLimits(catalog.contents(),
                     ChooseRuntime(catalog, current.cell).runtime->stack)
      .RuleFor(current.model());
}

int32_t CommandWriter::NodeCount() const {
  const int32_t in_each = current.machine().links.devices_per_node;
  return (current.options().device_count() + in_each - 1) / in_each;
}

v1::Command* CommandWriter::Add(const ShellLine& line,
                                absl::string_view suffix) const {
  v1::Command* command = report->add_commands();
  command->set_runtime(runtime.id());
  command->set_title(absl::StrCat(runtime.name(), suffix));
  command->set_command(line.text());
  return command;
}

void CommandWriter::NoteOwnSplit(Findings* notes) const {
  if (current.evaluation.parallel().pipeline() <= 1 ||
      (offloaded() && current.options().gpu_layers() == 0))
    return;
  AddFinding(
      "own_split",
      absl::StrCat(
          runtime.name(),
          " divides the layers among the devices by itself, so each may hold "
          "more or less than in the estimate."),
      notes);
}

void CommandWriter::Decline(absl::string_view code,
                            absl::string_view why) const {
  AddFinding(code,
             absl::StartsWith(why, runtime.name())
                 ? std::string(why)
                 : absl::StrCat(runtime.name(), ": ", why),
             report->mutable_command_notes());
}

void CommandWriter::DeclineUnpublished(absl::string_view remedy) const {
  Decline("no_published_file",
          absl::StrCat("no published ", current.quant().id(),
                       " file of this model is known.", remedy));
}

void CommandWriter::DeclineSeveralNodes() const {
  Decline("several_nodes",
          absl::StrCat("no command is known that joins ", NodeCount(),
                       " nodes. If the devices are all in one computer, give "
                       "the machine's devices_per_node."));
}

const v1::Container* CommandWriter::FindContainer() const {
  const v1::Container* found = nullptr;
  for (const LikeDevices& group : current.machine().groups) {
    const v1::Container& container =
        DeviceMatcher(*group.device->entry, *group.device->architecture,
                      backend())
            .First(runtime.launch().containers());
    if (container.image().empty() || (found != nullptr && found != &container))
      return nullptr;
    found = &container;
  }
  return found;
}

ShellLine CommandWriter::DockerRun(const v1::Container& container,
                                   absl::string_view lifetime_flag) const {
  ShellLine line;
  line.Words("docker", "run", lifetime_flag).Each(container.docker_flags());
  if (runtime.port() > 0) {
    line.Words("-p",
               absl::StrCat("127.0.0.1:", runtime.port(), ":", runtime.port()));
  }
  return line;
}

}  // namespace fitmatrix
