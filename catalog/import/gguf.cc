#include "catalog/import/gguf.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/import/bounds.h"
#include "catalog/import/families.h"
#include "catalog/import/gguf_header.h"
#include "catalog/import/gguf_layer.h"
#include "catalog/import/gguf_types.h"
#include "catalog/import/layout_builder.h"
#include "catalog/import/settings.h"
#include "fitmatrix/v1/model.pb.h"

namespace fitmatrix {
namespace {

absl::Status CheckGgufIsAModel(FileSettings& metadata) {
  const std::string type = metadata.Word("general.type");
  if (!type.empty() && type != "model") {
    return absl::InvalidArgumentError(absl::StrCat(
        "general.type is ", Quoted(type), "; give the model's own file"));
  }
  if (metadata.Word("general.architecture").empty()) {
    return absl::InvalidArgumentError("general.architecture is missing");
  }
  return absl::OkStatus();
}

// The tensors of a file, sorted by their job.
struct SortedTensors {
  std::vector<GgufBlock> blocks;  // Without draft layers.
  double parameter_count = 0;     // Of the language model, without them too.
  bool has_towers = false;
};

// Sizes a tensor that belongs to no layer.
void SortOuterTensor(const GgufTensor& tensor, v1::Model& model) {
  v1::Layout& layout = *model.mutable_layout();
  v1::WeightsFile& file = *model.mutable_weights_file();
  if (tensor.name == "token_embd.weight") {
    file.set_embedding_bytes(tensor.bytes);
    layout.set_vocab_size(tensor.shape[1]);
  } else if (tensor.name == "output.weight") {
    file.set_output_bytes(tensor.bytes);
  } else if (tensor.name == "per_layer_token_embd.weight") {
    file.set_lookup_bytes(tensor.bytes);
    layout.set_lookup_parameter_count(tensor.element_count);
  }
}

// Also sets the model's `weights_file` and what its embeddings show.
absl::StatusOr<SortedTensors> SortTensors(
    const std::vector<GgufTensor>& tensors, int block_count, int layer_count,
    v1::Model& model) {
  SortedTensors sorted;
  sorted.blocks.resize(layer_count);
  v1::WeightsFile& file = *model.mutable_weights_file();
  for (const GgufTensor& tensor : tensors) {
    file.set_total_bytes(file.total_bytes() + tensor.bytes);
    const std::vector<absl::string_view> name =
        absl::StrSplit(tensor.name, absl::MaxSplits('.', 2));
    if (name[0] == "v" || name[0] == "a" || name[0] == "mm") {
      sorted.has_towers = true;
      continue;
    }
    int index = 0;
    if (name[0] != "blk") {
      SortOuterTensor(tensor, model);
    } else if (name.size() < 3 || !absl::SimpleAtoi(name[1], &index) ||
               index < 0 || index >= block_count) {
      return absl::InvalidArgumentError(
          absl::StrCat("tensor ", Quoted(tensor.name), " is in none of the ",
                       block_count, " blocks"));
    } else if (index >= layer_count) {
      file.set_draft_bytes(file.draft_bytes() + tensor.bytes);
      continue;
    } else {
      if (absl::StrContains(name[2], "_exps")) {
        file.set_expert_bytes(file.expert_bytes() + tensor.bytes);
      }
      if (!absl::EndsWith(name[2], ".bias")) {
        sorted.blocks[index][absl::StripSuffix(name[2], ".weight")] = &tensor;
      }
    }
    sorted.parameter_count += static_cast<double>(tensor.element_count);
  }
  if (file.embedding_bytes() == 0) {
    return absl::InvalidArgumentError("tensor token_embd.weight is missing");
  }
  return sorted;
}

void NameWeightsFile(FileSettings& metadata, absl::string_view file_name,
                     double parameter_count, v1::Model& model,
                     std::vector<std::string>& notes) {
  v1::WeightsFile& file = *model.mutable_weights_file();
  const GgufQuant quant = NameGgufQuant(
      file_name, metadata.Number("general.file_type", -1),
      8 * static_cast<double>(file.total_bytes() - file.draft_bytes()) /
          parameter_count);
  file.set_label(std::string(quant.label));
  // Experts that were released quantized stay as they are under every label.
  file.set_quant(model.native_quant().empty() ? std::string(quant.nearest)
                                              : model.native_quant());
  if (quant.label != file.quant()) {
    notes.push_back(absl::StrCat(
        "The file's quant, ", quant.label.empty() ? "unnamed" : quant.label,
        ", is listed as ", file.quant(), ", at the file's own size."));
  }
}

// Notes what the layout leaves out, or fails where the family is unknown and
// the file therefore does not settle it.
absl::Status NoteGgufCaches(const Family& family, FileSettings& keys,
                            std::vector<std::string>& notes) {
  if (keys.Has("attention.kv_lora_rank") &&
      !keys.Has("attention.key_length_mla")) {
    notes.emplace_back(
        "This file makes llama.cpp cache every head of its latent attention; a "
        "newer conversion may need a far smaller cache.");
  }
  const int32_t window = keys.Count("attention.sliding_window");
  if (window > 0 && window < keys.Count("context_length", window) &&
      !keys.Has("attention.sliding_window_pattern")) {
    if (!family.known()) {
      return family.RefuseUnknown("key \"attention.sliding_window\"");
    }
    notes.emplace_back(kUnplacedWindowNote);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Model> DescribeGguf(GgufHeader header,
                                       absl::string_view file_name) {
  FileSettings& metadata = header.metadata;
  RETURN_IF_ERROR(CheckGgufIsAModel(metadata));
  const std::string architecture = metadata.Word("general.architecture");
  ASSIGN_OR_RETURN(Family family,
                   Family::Find(ModelFormat::kGguf, architecture));
  FileSettings keys = metadata.Section(architecture);
  family.Normalize(keys, /*nested=*/false);
  // Pooling types are 1 to 4; "unspecified" is -1, in 32 bits of either sign.
  const double pooling = keys.Number("pooling_type");
  if ((pooling >= 1 && pooling <= 4) ||
      keys.Number("attention.causal", 1) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("it pools its output or is not causal: ", kNotAGenerator));
  }
  const int block_count = keys.Need("block_count");
  const int layer_count = block_count - keys.Count("nextn_predict_layers");
  if (block_count > kMaxImportedLayers) {
    keys.Fail("block_count",
              absl::StrCat("is past the limit of ", kMaxImportedLayers));
  }
  if (layer_count < 1) keys.Fail("nextn_predict_layers", "leaves no layers");
  RETURN_IF_ERROR(keys.status());

  v1::Model model;
  model.set_name(metadata.Word("general.name"));
  model.add_sources("GGUF header");
  model.set_max_context_tokens(keys.Count("context_length"));
  model.set_mtp_layer_count(block_count - layer_count);
  model.set_native_quant(family.traits().Word("native_quant"));
  ASSIGN_OR_RETURN(
      const SortedTensors sorted,
      SortTensors(header.tensors, block_count, layer_count, model));
  model.mutable_weights_file()->set_architecture(architecture);
  v1::Layout& layout = *model.mutable_layout();
  layout.set_hidden_size(keys.Need("embedding_length"));
  layout.set_tied_embeddings(model.weights_file().output_bytes() == 0);
  if (model.weights_file().draft_bytes() > 0) {
    layout.set_stored_draft_layer_count(block_count - layer_count);
  }
  for (int i = 0; i < layer_count; ++i) {
    ASSIGN_OR_RETURN(
        const v1::Layout layer,
        ReadGgufLayer(sorted.blocks[i], i, layer_count, keys, family));
    RETURN_IF_ERROR(AppendLayer(layer, layout));
  }

  std::vector<std::string> notes;
  NameWeightsFile(metadata, file_name, sorted.parameter_count, model, notes);
  if (sorted.has_towers) {
    notes.emplace_back("The file's size includes its vision or audio tower.");
  }
  RETURN_IF_ERROR(NoteGgufCaches(family, keys, notes));
  RETURN_IF_ERROR(family.Conclude(keys, notes));
  RETURN_IF_ERROR(FinishModel(sorted.parameter_count, std::move(notes), model));
  return model;
}

}  // namespace fitmatrix
