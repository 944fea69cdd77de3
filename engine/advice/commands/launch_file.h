// The file that a command loads. It is the user's own, or in the repository
// that they named, or one of the model's artifacts: never one worked out from a
// name.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_LAUNCH_FILE_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_LAUNCH_FILE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "engine/advice/evaluated_cell.h"
#include "fitmatrix/v1/model.pb.h"

namespace fitmatrix {

struct LaunchFile {
  enum class Origin : uint8_t { kArtifact, kNamedRepository, kLocal };
  bool is_local() const { return origin == Origin::kLocal; }

  // A repository, tag or path, with the quant's label in place of "{quant}".
  std::string location;
  std::string label;   // What its publisher calls the quant.
  bool split = false;  // Whether it is known to come in several parts.
  Origin origin = Origin::kArtifact;
};

// Returns `quant` in the first artifact of `kind` that has it.
std::optional<LaunchFile> FindArtifact(const v1::Model& model,
                                       const std::string& quant,
                                       v1::ArtifactKind kind);

// The kind of repository that holds files of `format`.
v1::ArtifactKind RepositoryKind(v1::WeightFormat format);

// Returns the user's own file or repository, if it is of the cell's quant and
// in its engine's format.
//
// REQUIRES: the cell runs.
std::optional<LaunchFile> FindUsersFile(const EvaluatedCell& current);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_LAUNCH_FILE_H_
