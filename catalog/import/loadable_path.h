// Where a runtime would load an imported model from.

#ifndef FITMATRIX_CATALOG_IMPORT_LOADABLE_PATH_H_
#define FITMATRIX_CATALOG_IMPORT_LOADABLE_PATH_H_

#include <filesystem>
#include <string>

#include "fitmatrix/v1/model.pb.h"

namespace fitmatrix {

// Returns v1::Model.local_path for `model`, which was described from `file`: a
// GGUF file's first part, or the folder of a config. It is empty where the
// weights are not there, as with a pipe, a header or a config alone.
std::string LoadablePath(const std::filesystem::path& file,
                         const v1::Model& model);

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_IMPORT_LOADABLE_PATH_H_
