#include "engine/advice/commands/lm_studio.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/advice/findings.h"

namespace fitmatrix {
namespace {

// What LM Studio's command line has no flag for.
std::vector<std::string> LmStudioAppSettings(const CommandWriter& writer) {
  const v1::Options& options = writer.current.options();
  std::vector<std::string> settings;
  if (!writer.default_cache()) {
    settings.push_back("the KV cache type " + options.kv_cache_type());
  }
  if (!options.flash_attention()) {
    settings.emplace_back("flash attention off");
  }
  if (options.cpu_moe_layers() > 0) {
    settings.push_back(absl::StrCat("the experts of ", options.cpu_moe_layers(),
                                    " layers on the CPU"));
  }
  if (!writer.current.HasDefaultMicroBatch()) {
    settings.push_back(absl::StrCat("evaluation and physical batch sizes of ",
                                    options.micro_batch_tokens()));
  }
  return settings;
}

std::string LmStudioGpuShare(const CommandWriter& writer) {
  if (writer.backend() == "cpu") return "off";
  const int layers = writer.current.cell.model->layout.layer_count();
  const int placed = writer.current.options().gpu_layers();
  if (!writer.offloaded() || placed > layers) return "max";
  // Rounded down: one layer too many would not fit.
  const int hundredths = 100 * placed / (layers + 1);
  return absl::StrFormat("0.%02d", hundredths);
}

}  // namespace

void WriteLmStudioCommand(const CommandWriter& writer) {
  const bool gguf =
      writer.current.FindEngine()->rules().format() == v1::WEIGHT_FORMAT_GGUF;
  const std::optional<LaunchFile> file = writer.FindFile();
  if (!file) return writer.DeclineUnpublished();
  if (file->is_local() && (!gguf || file->split)) {
    return writer.Decline("cannot_reproduce",
                          "its command line imports only a single GGUF file.");
  }
  const std::string by_hand =
      absl::StrJoin(LmStudioAppSettings(writer), " and ");
  if (!by_hand.empty() && !writer.evaluated) {
    return writer.Decline(
        "cannot_reproduce",
        absl::StrCat("its command line cannot set ", by_hand, "."));
  }
  const v1::Options& options = writer.current.options();
  ShellLine line;
  if (file->is_local()) {
    // Without the link it would move the file.
    line.Raw("lms import --symbolic-link").Words(file->location);
  } else {
    line.Raw("lms get").Words(absl::StrCat("https://huggingface.co/",
                                           file->location,
                                           gguf ? "@" + file->label : ""));
  }
  // The key of a download is LM Studio's to choose, so `load` is left to ask.
  line.Raw("-y && lms load")
      .Words("--context-length",
             int64_t{options.context_tokens()} * writer.current.SlotCount(),
             "--parallel", writer.current.SlotCount());
  if (gguf) line.Words("--gpu", LmStudioGpuShare(writer));
  line.Raw("&& lms server start").Words("--port", writer.runtime.port());
  Findings* notes = writer.Add(line)->mutable_notes();
  AddFinding("choose_model",
             "When it asks which model to load, choose the new one.", notes);
  writer.NoteOwnSplit(notes);
  if (!by_hand.empty()) {
    AddFinding("set_in_app",
               absl::StrCat("First set ", by_hand,
                            " in the app: the command line cannot."),
               notes);
  }
}

}  // namespace fitmatrix
