// The names of a split GGUF file's parts: NAME-00002-of-00003.gguf.

#ifndef FITMATRIX_CATALOG_GGUF_NAME_H_
#define FITMATRIX_CATALOG_GGUF_NAME_H_

#include <string>

namespace fitmatrix {

bool IsGgufPart(const std::string& path);

// Returns the path of the part that a runtime is given. Any other path is
// returned as it is.
std::string FirstGgufPart(std::string path);

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_GGUF_NAME_H_
