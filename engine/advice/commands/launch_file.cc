#include "engine/advice/commands/launch_file.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "catalog/gguf_name.h"
#include "catalog/named_quant.h"
#include "catalog/named_repository.h"
#include "engine/request/named_file.h"

namespace fitmatrix {
namespace {

// Quoting protects the shell, but not the program from a word that reads as a
// flag, nor a Modelfile from a second line.
bool IsOneArgument(absl::string_view text) {
  return !text.empty() && text.front() != '-' &&
         absl::c_none_of(text, [](char c) { return absl::ascii_iscntrl(c); });
}

std::optional<LaunchFile> FileIn(const v1::Artifact& artifact,
                                 const std::string& quant) {
  if (!absl::c_linear_search(artifact.quants(), quant)) return std::nullopt;
  const auto label = artifact.labels().find(quant);
  LaunchFile file;
  file.label = label == artifact.labels().end() ? quant : label->second;
  file.location =
      absl::StrReplaceAll(artifact.location(), {{"{quant}", file.label}});
  file.split = absl::c_linear_search(artifact.split_quants(), quant);
  if (!IsOneArgument(file.location) || !IsOneArgument(file.label))
    return std::nullopt;
  return file;
}

std::optional<LaunchFile> FindLocalFile(const EvaluatedCell& current,
                                        v1::WeightFormat format) {
  const v1::Model& model = current.model();
  const v1::WeightsFile& own = model.weights_file();
  // Only a GGUF file's size is known, and a plain checkpoint states no quant.
  const bool is_gguf = own.total_bytes() > 0;
  const bool of_quant = model.has_weights_file()
                            ? own.quant() == current.quant().id()
                            : current.quant().nominal_bits() == 16;
  if (!IsOneArgument(model.local_path()) || !of_quant ||
      is_gguf != (format == v1::WEIGHT_FORMAT_GGUF)) {
    return std::nullopt;
  }
  return LaunchFile{.location = model.local_path(),
                    .label = current.quant().id(),
                    .split = IsGgufPart(model.local_path()),
                    .origin = LaunchFile::Origin::kLocal};
}

std::optional<LaunchFile> FindNamedRepository(const EvaluatedCell& current,
                                              v1::WeightFormat format) {
  const Catalog& catalog = current.estimator.catalog().source();
  const v1::Model& model = current.model();
  const absl::string_view name = current.cell.model_name;
  std::string repository = RepositoryInName(name);
  if (repository.empty() || NamesProjector(name)) return std::nullopt;
  // A cell that was given another model keeps the name.
  const absl::StatusOr<int> index = catalog.Find(EntryKind::kModel, name);
  if (!index.ok() || &catalog.contents().models(*index) != &model)
    return std::nullopt;
  for (const v1::Artifact& artifact : model.artifacts()) {
    if (artifact.kind() != RepositoryKind(format)) continue;
    std::optional<LaunchFile> file = FileIn(artifact, current.quant().id());
    if (file && absl::EqualsIgnoreCase(file->location, repository)) return file;
  }

  // Of any other repository, only the quant in its name is known to be there.
  const v1::WeightFormat said = FormatInName(model, name);
  const std::optional<NamedQuant> quant =
      QuantOfNamedFile(current.estimator.catalog(), current.cell, name);
  if (!quant || quant->is_from_file || quant->index != current.cell.quant ||
      quant->stand_in == NamedQuant::StandIn::kNoFormat) {
    return std::nullopt;
  }
  // Without a format in the name, a stand-in is for a file of another runtime.
  const bool in_format =
      said == v1::WEIGHT_FORMAT_UNSPECIFIED
          ? format == v1::WEIGHT_FORMAT_SAFETENSORS && !quant->is_stand_in()
          : said == format;
  if (!in_format || !IsOneArgument(quant->label)) return std::nullopt;
  return LaunchFile{.location = std::move(repository),
                    .label = quant->label,
                    .split = IsGgufPart(std::string(name)),
                    .origin = LaunchFile::Origin::kNamedRepository};
}

}  // namespace

std::optional<LaunchFile> FindArtifact(const v1::Model& model,
                                       const std::string& quant,
                                       v1::ArtifactKind kind) {
  for (const v1::Artifact& artifact : model.artifacts()) {
    if (artifact.kind() != kind) continue;
    if (std::optional<LaunchFile> file = FileIn(artifact, quant)) return file;
  }
  return std::nullopt;
}

v1::ArtifactKind RepositoryKind(v1::WeightFormat format) {
  if (format == v1::WEIGHT_FORMAT_GGUF) return v1::ARTIFACT_KIND_GGUF;
  return format == v1::WEIGHT_FORMAT_MLX ? v1::ARTIFACT_KIND_MLX
                                         : v1::ARTIFACT_KIND_SAFETENSORS;
}

std::optional<LaunchFile> FindUsersFile(const EvaluatedCell& current) {
  const v1::WeightFormat format = current.FindEngine()->rules().format();
  std::optional<LaunchFile> file = FindLocalFile(current, format);
  return file ? file : FindNamedRepository(current, format);
}

}  // namespace fitmatrix
