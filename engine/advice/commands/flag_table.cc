#include "engine/advice/commands/flag_table.h"

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/format.h"
#include "engine/advice/commands/flag_notes.h"
#include "engine/advice/commands/launch_values.h"
#include "engine/advice/commands/written_flags.h"
#include "engine/advice/findings.h"

namespace fitmatrix {
namespace {

// Shares the host's downloads with a container.
constexpr absl::string_view kHuggingFaceVolume =
    R"(-v "$HOME/.cache/huggingface:/root/.cache/huggingface")";

// The table's flags for `file`, in one place.
struct TableCommand {
  TableCommand(const CommandWriter& for_run, const LaunchFile& loading,
               LaunchPlace place)
      : writer(for_run),
        file(loading),
        by_own_flag(file.is_local() &&
                    !writer.runtime.launch().own_file_flag().empty()),
        values(writer, by_own_flag ? nullptr : &file, place),
        flags(writer, values) {}
  TableCommand(const TableCommand&) = delete;
  TableCommand& operator=(const TableCommand&) = delete;

  ShellLine Line() const {
    const v1::Launch& launch = writer.runtime.launch();
    ShellLine line;
    if (!flags.variables().empty()) line.Words("env");
    for (const std::string& variable : flags.variables()) line.Raw(variable);
    line.Raw(flags.launcher()).Each(launch.program());
    if (by_own_flag) line.Words(launch.own_file_flag(), file.location);
    return line.Raw(flags.arguments());
  }

  // Adds `line` with the notes on these flags, and returns them.
  Findings* Add(const ShellLine& line, absl::string_view suffix = "") const {
    Findings* notes = writer.Add(line, suffix)->mutable_notes();
    NoteFlags(writer, values, flags, notes);
    return notes;
  }

  const CommandWriter& writer;
  const LaunchFile& file;
  bool by_own_flag;
  NamedValues values;
  WrittenFlags flags;
};

void AddDockerCommand(const CommandWriter& writer, const LaunchFile& file) {
  const v1::Container* container = writer.FindContainer();
  // A container would not see the user's own file.
  if (container == nullptr || file.is_local()) return;
  const TableCommand inside(writer, file, LaunchPlace::kContainer);
  ShellLine line = writer.DockerRun(*container, "--rm");
  for (const std::string& variable : inside.flags.variables())
    line.Words("-e").Raw(variable);
  line.Raw(kHuggingFaceVolume).Words(container->image());
  if (container->needs_program()) line.Each(writer.runtime.launch().program());
  inside.Add(line.Raw(inside.flags.arguments()), " (Docker)");
}

void AddNodeCommands(const TableCommand& first) {
  const CommandWriter& writer = first.writer;
  const int32_t nodes = writer.NodeCount();
  const int32_t devices = writer.current.options().device_count();
  if (!first.flags.Use({"node_count", "node_rank"}))
    return writer.DeclineSeveralNodes();
  if (devices % nodes != 0) {
    return writer.Decline(
        "several_nodes",
        absl::StrCat("its nodes must be equal, and ", devices,
                     " devices do not divide among ", nodes, "."));
  }
  const std::string layout = absl::StrCat(
      "It takes ", nodes, " nodes of ", PluralText(devices / nodes, "device"),
      ", on a private network, since they do not authenticate each other.");
  if (!first.flags.Use({"node_rank"})) {
    return AddFinding(
        "join_nodes",
        layout + " Run it once, and the cluster's launcher starts them all.",
        first.Add(first.Line()));
  }
  AddFinding(
      "join_nodes",
      layout + " On every node, first set HEAD_ADDRESS to this one's address.",
      first.Add(first.Line(), " (first node)"));
  const TableCommand other(writer, first.file, LaunchPlace::kOtherNode);
  Findings* notes = other.Add(
      other.Line(), nodes == 2 ? " (second node)" : " (each other node)");
  if (nodes == 2) return;
  AddFinding(
      "join_nodes",
      absl::StrCat("First set NODE_RANK to the node's own number, from 1 to ",
                   nodes - 1, "."),
      notes);
}

void DeclineWithoutFile(const CommandWriter& writer) {
  if (writer.runtime.launch().own_file_flag().empty() || writer.NodeCount() > 1)
    return writer.DeclineUnpublished();
  const LaunchFile any = {.location = "FILE",
                          .label = writer.current.quant().id(),
                          .origin = LaunchFile::Origin::kLocal};
  writer.DeclineUnpublished(
      " With a file of your own, run: " +
      TableCommand(writer, any, LaunchPlace::kHost).Line().text());
}

}  // namespace

void WriteFlagTableCommands(const CommandWriter& writer) {
  const std::optional<LaunchFile> file = writer.FindFile();
  if (!file.has_value()) return DeclineWithoutFile(writer);
  const TableCommand command(writer, *file, LaunchPlace::kHost);
  if (writer.NodeCount() > 1) return AddNodeCommands(command);
  command.Add(command.Line());
  AddDockerCommand(writer, *file);
}

}  // namespace fitmatrix
