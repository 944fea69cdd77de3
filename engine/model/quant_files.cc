#include "engine/model/quant_files.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "catalog/base/units.h"
#include "catalog/index_of_id.h"
#include "engine/model/published_size.h"
#include "engine/model/retention.h"

namespace fitmatrix {
namespace {

// Requantizing a 4-bit release must save this much to be worth its loss.
constexpr double kWorthwhileSizeRatio = 0.9;
// Ollama lists sizes to 2 digits, so within this its file is the usual one.
constexpr double kListedSizePrecision = 0.025;

// No layer's matrix takes more than `max_matrix_bits` a weight.
PerFormat<ModelFile> SizeFiles(const QuantMixes& mixes, int quant,
                               const v1::Layout& layout,
                               const Dimensions& dimensions,
                               absl::Span<const TensorGroup> tensors,
                               double max_matrix_bits) {
  PerFormat<ModelFile> files;
  for (const v1::WeightFormat format : mixes.formats) {
    ModelFile& file = files[format];
    for (const Mix& mix : mixes.by_quant[quant][format]) {
      file.offer = ModelFile::Offer::kNeedsExperts;
      if (mix.needs_experts && layout.experts().layer_count() == 0) continue;
      file.offer = ModelFile::Offer::kOffered;
      file.weights = SizeWeights(mixes, mix, layout, tensors, max_matrix_bits);
      break;
    }
  }
  Weights& gguf = files[v1::WEIGHT_FORMAT_GGUF].weights;
  // A stored draft layer has its own embedding and output matrix.
  gguf.draft_bytes =
      layout.stored_draft_layer_count() *
      (MtpLayerBytes(dimensions, gguf) + (2 * gguf.embedding_bytes));
  return files;
}

// A model released in 4 bits gains nothing from more, and is converted to
// another 4-bit quant only when some format cannot hold its own.
void WithdrawLargerQuants(const v1::CatalogFile& catalog,
                          const QuantMixes& mixes, int release,
                          std::vector<QuantFiles>& quants) {
  const auto& entries = catalog.quants();
  if (release == kNoIndex || entries[release].nominal_bits() > 4) return;
  double release_bytes = std::numeric_limits<double>::infinity();
  bool in_every_format = true;
  for (const v1::WeightFormat format : mixes.formats) {
    const ModelFile& file = quants[release].files[format];
    if (file.offered()) {
      release_bytes = std::min(release_bytes, file.weights.file_bytes());
    } else {
      in_every_format = false;
    }
  }
  for (int i = 0; i < entries.size(); ++i) {
    const int extra_bits =
        entries[i].nominal_bits() - entries[release].nominal_bits();
    if (i == release || (extra_bits == 0 && !in_every_format)) continue;
    for (ModelFile& file : quants[i].files) {
      if (file.offered() &&
          file.weights.file_bytes() > kWorthwhileSizeRatio * release_bytes) {
        file.offer = ModelFile::Offer::kNoSmallerThanRelease;
      }
    }
  }
}

// Returns the format of the files that an artifact of `kind` holds, if it has
// just one.
v1::WeightFormat FormatOf(v1::ArtifactKind kind) {
  switch (kind) {
    case v1::ARTIFACT_KIND_GGUF:
    case v1::ARTIFACT_KIND_OLLAMA:
      return v1::WEIGHT_FORMAT_GGUF;
    case v1::ARTIFACT_KIND_MLX:
      return v1::WEIGHT_FORMAT_MLX;
    case v1::ARTIFACT_KIND_SAFETENSORS:
      return v1::WEIGHT_FORMAT_SAFETENSORS;
    default:
      return v1::WEIGHT_FORMAT_UNSPECIFIED;
  }
}

// A command pulls the first artifact of its kind that has the quant, so that
// one's size is the one that counts.
void NoteKnownFiles(const v1::CatalogFile& catalog, const v1::Model& model,
                    const Dimensions& dimensions,
                    std::vector<QuantFiles>& quants) {
  std::vector<uint32_t> kinds_seen(quants.size());
  for (const v1::Artifact& artifact : model.artifacts()) {
    for (const std::string& id : artifact.quants()) {
      const int quant = IndexOfId(catalog.quants(), id);
      if (quant == kNoIndex) continue;
      ModelFile& file = quants[quant].files[FormatOf(artifact.kind())];
      file.published = true;
      const uint32_t kind_bit = 1U << (artifact.kind() % 32);
      const bool is_first = (kinds_seen[quant] & kind_bit) == 0;
      kinds_seen[quant] |= kind_bit;
      const auto size = artifact.file_gib().find(id);
      if (!is_first || !file.offered() || size == artifact.file_gib().end())
        continue;
      const Weights weights = PublishedWeights(
          model, dimensions, artifact.kind(), size->second, file.weights);
      if (artifact.kind() != v1::ARTIFACT_KIND_OLLAMA) {
        file.weights = weights;
      } else if (std::abs((weights.file_bytes() / file.weights.file_bytes()) -
                          1) > kListedSizePrecision) {
        quants[quant].ollama_file = file;
        quants[quant].ollama_file.weights = weights;
      }
    }
  }
  const v1::WeightsFile& own = model.weights_file();
  const int quant = IndexOfId(catalog.quants(), own.quant());
  if (quant == kNoIndex) return;
  if (own.total_bytes() == 0) {  // A checkpoint's config gives no sizes.
    quants[quant].files[v1::WEIGHT_FORMAT_SAFETENSORS].published = true;
    quants[quant].files[v1::WEIGHT_FORMAT_MLX].published = true;
    return;
  }
  quants[quant].files[v1::WEIGHT_FORMAT_GGUF] = {
      .offer = ModelFile::Offer::kOffered,
      .published = true,
      .weights = WeightsOfFile(own)};
  quants[quant].ollama_file = {};
}

void SummarizeFormats(QuantFiles& quant) {
  double least_bytes = std::numeric_limits<double>::infinity();
  const auto add = [&](const ModelFile& file) {
    if (!file.offered()) return;
    quant.published |= file.published;
    least_bytes = std::min(least_bytes, file.weights.output_bytes +
                                            file.weights.dense_bytes +
                                            file.weights.expert_bytes);
  };
  absl::c_for_each(quant.files, add);
  add(quant.ollama_file);
  quant.least_loaded_gib = Narrow(least_bytes * kGibPerByte);
}

}  // namespace

std::vector<QuantFiles> ListQuantFiles(const v1::CatalogFile& catalog,
                                       const QuantMixes& mixes,
                                       const v1::Model& model,
                                       const v1::Layout& layout,
                                       const Dimensions& dimensions,
                                       absl::Span<const TensorGroup> tensors) {
  const int release = IndexOfId(catalog.quants(), model.native_quant());
  const int32_t other_bits = model.native_unquantized_bits();
  std::vector<QuantFiles> quants;
  quants.reserve(catalog.quants_size());
  for (int i = 0; i < catalog.quants_size(); ++i) {
    quants.push_back(
        {.files = SizeFiles(mixes, i, layout, dimensions, tensors,
                            i == release && other_bits > 0 ? other_bits : 32),
         .retention = i == release
                          ? 1
                          : Narrow(QuantRetention(catalog.quants(i),
                                                  model.parameter_count()))});
  }
  WithdrawLargerQuants(catalog, mixes, release, quants);
  NoteKnownFiles(catalog, model, dimensions, quants);
  for (QuantFiles& quant : quants) SummarizeFormats(quant);
  return quants;
}

}  // namespace fitmatrix
