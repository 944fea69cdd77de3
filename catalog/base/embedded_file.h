// A file that fitmatrix_embed (cmake/embed.cmake) compiled into the binary.

#ifndef FITMATRIX_CATALOG_BASE_EMBEDDED_FILE_H_
#define FITMATRIX_CATALOG_BASE_EMBEDDED_FILE_H_

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace fitmatrix {

// Both views last as long as the program.
struct EmbeddedFile {
  absl::string_view name;  // The path below the embedded directory.
  absl::string_view contents;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_BASE_EMBEDDED_FILE_H_
