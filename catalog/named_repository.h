// Reads the Hugging Face repository in a model's name or address.

#ifndef FITMATRIX_CATALOG_NAMED_REPOSITORY_H_
#define FITMATRIX_CATALOG_NAMED_REPOSITORY_H_

#include <string>

#include "absl/strings/string_view.h"

namespace fitmatrix {

// Returns the OWNER/NAME in `name`, or "" if it is not surely a repository's:
//
//   acme/x-FP8   hf.co/acme/x-GGUF:Q8_0
//   https://huggingface.co/acme/x/blob/main/x.gguf
//
// Other hubs write a tag after a name too, so without Hugging Face's host only
// a GGUF repository may have one.
std::string RepositoryInName(absl::string_view name);

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_NAMED_REPOSITORY_H_
