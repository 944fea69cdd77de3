// Takes apart a model's name as hubs, runtimes and file systems write it:
//
//   https://huggingface.co/ unsloth/Qwen3-8B -GGUF /blob/main/...-Q4_K_M.gguf
//   site                    core             suffix  file

#ifndef FITMATRIX_CATALOG_INTERNAL_MODEL_SPELLING_H_
#define FITMATRIX_CATALOG_INTERNAL_MODEL_SPELLING_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "catalog/internal/name_index.h"

namespace fitmatrix {

struct ModelSpelling {
  // The name without its site, and then without one more suffix each. Only a
  // suffix that says how the same weights are stored or served is taken off, so
  // "-abliterated" and "-Base" stay. There is at least one.
  std::vector<std::string> forms;
  // The suffixes that speak of a quant, in the order written: "GPTQ", "Int4".
  std::vector<std::string> quant_labels;
  bool is_file = false;
  bool is_hub_address = false;   // At Hugging Face or ModelScope.
  bool names_projector = false;  // Its file is a vision projector.
};

ModelSpelling ReadModelSpelling(absl::string_view name);

// Returns `name` without its owner or folders.
absl::string_view RepositoryName(absl::string_view name);

// For an index whose loose keys are the NameKey() of each name that a
// repository of the same weights may have.
NameIndex::Spellings ModelSpellings();

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_INTERNAL_MODEL_SPELLING_H_
