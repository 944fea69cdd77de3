#include "engine/advice/commands/ollama.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/commands/launch_values.h"
#include "engine/advice/commands/written_flags.h"
#include "engine/advice/findings.h"

namespace fitmatrix {
namespace {

// Whether the run offloads the experts that the engine's own fit would. Ollama
// leaves placement to that fit only while no layer count is set.
bool OffloadsExpertsByItself(const EvaluatedCell& current) {
  if (current.evaluation.fit() != v1::FIT_OFFLOAD ||
      current.options().cpu_moe_layers() == 0)
    return false;
  if (!current.cell.placed_by_hand()) return true;
  v1::Evaluation automatic;
  current.estimator.Evaluate(WithAutomaticPlacement(current.cell), &automatic);
  return automatic.options().gpu_layers() == current.options().gpu_layers() &&
         automatic.options().cpu_moe_layers() ==
             current.options().cpu_moe_layers();
}

// One run's settings, by what reads them.
class OllamaLaunch {
 public:
  OllamaLaunch(const CommandWriter& writer, const std::string& source);

  void AddNative() const;
  void AddDocker() const;

 private:
  void SetEnvironment();
  // The layers to pin, where Ollama's own choice would differ from the
  // estimate's.
  std::optional<int32_t> PinnedLayerCount() const;
  void NotePlacement(Findings* notes) const;

  const CommandWriter& writer_;
  const bool offloads_by_itself_;
  // What only its server reads, where that is not its default. Each is quoted.
  std::vector<std::string> environment_;
  ShellLine print_modelfile_;
  std::string modelfile_name_;
  std::string model_name_;
};

OllamaLaunch::OllamaLaunch(const CommandWriter& writer,
                           const std::string& source)
    : writer_(writer),
      offloads_by_itself_(OffloadsExpertsByItself(writer.current)) {
  constexpr size_t kLongestOllamaName = 80;
  const EvaluatedCell& current = writer.current;
  const int32_t context = current.options().context_tokens();
  const std::string stem = current.model().id().substr(0, kLongestOllamaName);
  const std::string tag =
      absl::StrCat(absl::AsciiStrToLower(current.quant().id()), "-", context);
  model_name_ = absl::StrCat(stem, ":", tag);
  modelfile_name_ = absl::StrCat("Modelfile.", stem, "-", tag);
  // Left alone it takes a larger micro-batch where it sees room for one.
  print_modelfile_.Words("printf", "%s\\n", "FROM " + source,
                         absl::StrCat("PARAMETER num_ctx ", context),
                         absl::StrCat("PARAMETER num_batch ",
                                      current.options().micro_batch_tokens()));
  if (const std::optional<int32_t> layers = PinnedLayerCount())
    print_modelfile_.Words(absl::StrCat("PARAMETER num_gpu ", *layers));
  SetEnvironment();
}

void OllamaLaunch::SetEnvironment() {
  const v1::Options& options = writer_.current.options();
  const auto set = [&](absl::string_view name, const auto& value) {
    environment_.push_back(ShellQuote(absl::StrCat(name, "=", value)));
  };
  if (writer_.current.SlotCount() > 1)
    set("OLLAMA_NUM_PARALLEL", writer_.current.SlotCount());
  if (!options.flash_attention() || !writer_.default_cache())
    set("OLLAMA_FLASH_ATTENTION", options.flash_attention() ? 1 : 0);
  if (!writer_.default_cache())
    set("OLLAMA_KV_CACHE_TYPE", options.kv_cache_type());
  if (options.device_count() > 1) set("OLLAMA_SCHED_SPREAD", 1);
  const NamedValues values(writer_, nullptr);
  // It has no options for these, but the llama-server that it starts inherits
  // its environment.
  if (const auto layers = values.Find("cpu_moe_layers");
      layers.has_value() && !offloads_by_itself_) {
    set("LLAMA_ARG_N_CPU_MOE", *layers);
    if (const std::optional<std::string> split = values.Find("layer_split"))
      set("LLAMA_ARG_TENSOR_SPLIT", *split);
  }
  const WrittenFlags flags(writer_, values);
  environment_.insert(environment_.end(), flags.variables().begin(),
                      flags.variables().end());
}

std::optional<int32_t> OllamaLaunch::PinnedLayerCount() const {
  constexpr int32_t kEveryLayer = 999;
  if (writer_.backend() == "cpu") return 0;
  if (offloads_by_itself_) return std::nullopt;
  if (writer_.offloaded()) return writer_.current.options().gpu_layers();
  if (writer_.current.evaluation.fit() == v1::FIT_TIGHT) return kEveryLayer;
  return std::nullopt;
}

void OllamaLaunch::NotePlacement(Findings* notes) const {
  if (!writer_.offloaded() || writer_.current.options().cpu_moe_layers() == 0)
    return writer_.NoteOwnSplit(notes);
  AddFinding(
      "expert_placement",
      offloads_by_itself_
          ? "From version 0.30, Ollama keeps in host memory the experts "
            "that do not fit. It may choose a few more or fewer than the "
            "estimate."
          : "The experts are placed by llama.cpp's own variables, which "
            "Ollama passes on from version 0.30.",
      notes);
}

// Appends a wait of up to 30 s for the server that `client` talks to.
void AwaitOllama(absl::string_view client, ShellLine& line) {
  line.Raw("for _ in $(seq 30); do")
      .Raw(client)
      .Raw("ps >/dev/null 2>&1 && break; sleep 1; done &&");
}

void OllamaLaunch::AddNative() const {
  const std::string host = absl::StrCat("127.0.0.1:", writer_.runtime.port());
  ShellLine line;
  if (!environment_.empty()) {
    line.Words("env", "OLLAMA_HOST=" + host);
    for (const std::string& setting : environment_) line.Raw(setting);
    AwaitOllama("ollama", line.Raw("ollama serve &"));
  }
  line.Raw(print_modelfile_.text()).Raw(">").Words(modelfile_name_);
  line.Raw("&& ollama create").Words(model_name_, "-f", modelfile_name_);
  line.Raw("&& ollama run").Words(model_name_);

  Findings* notes = writer_.Add(line)->mutable_notes();
  if (environment_.empty()) {
    AddFinding("uses_service",
               absl::StrCat("It uses the installed Ollama service, on ", host,
                            " with its default settings."),
               notes);
  } else {
    AddFinding("stop_service",
               "Only a new server reads these settings, so stop any installed "
               "Ollama service first.",
               notes);
  }
  NotePlacement(notes);
}

void OllamaLaunch::AddDocker() const {
  const v1::Container* container = writer_.FindContainer();
  if (container == nullptr) return;
  ShellLine line = writer_.DockerRun(*container, "-d");
  for (const std::string& setting : environment_) line.Words("-e").Raw(setting);
  line.Raw("-v ollama:/root/.ollama --name ollama").Words(container->image());
  AwaitOllama("docker exec ollama ollama", line.Raw("&&"));
  line.Raw(print_modelfile_.text())
      .Raw("| docker exec -i ollama tee /tmp/Modelfile")
      .Raw("&& docker exec ollama ollama create")
      .Words(model_name_, "-f", "/tmp/Modelfile")
      .Raw("&& docker exec -it ollama ollama run")
      .Words(model_name_);
  NotePlacement(writer_.Add(line, " (Docker)")->mutable_notes());
}

}  // namespace

void WriteOllamaCommands(const CommandWriter& writer) {
  const EvaluatedCell& current = writer.current;
  std::optional<LaunchFile> file = FindUsersFile(current);
  std::optional<LaunchFile> tag;
  // The estimate is for the library's file where there is one, unless the user
  // brought theirs.
  if (!file.has_value()) {
    tag = FindArtifact(current.model(), current.quant().id(),
                       v1::ARTIFACT_KIND_OLLAMA);
    file = tag.has_value() ? tag : writer.FindFile();
  }
  if (!file.has_value()) return writer.DeclineUnpublished();
  if (file->split && !tag.has_value()) {
    return writer.Decline("split_file",
                          "the file comes in several parts, which it cannot "
                          "load from one name.");
  }
  if (file->is_local()) {
    // A Modelfile has no way to escape a quotation mark.
    if (absl::StrContains(file->location, '"')) {
      return writer.Decline(
          "cannot_reproduce",
          "a Modelfile cannot hold that path. Rename the file.");
    }
    return OllamaLaunch(writer, absl::StrCat("\"", file->location, "\""))
        .AddNative();
  }
  const OllamaLaunch launch(
      writer, tag.has_value()
                  ? tag->location
                  : absl::StrCat("hf.co/", file->location, ":", file->label));
  launch.AddNative();
  launch.AddDocker();
}

}  // namespace fitmatrix
