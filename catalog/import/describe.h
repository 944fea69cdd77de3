// Describes a model from its own files: a Hugging Face config.json, or the
// header of a GGUF file. Pass the result through `Catalog::Complete`:
//
//   ASSIGN_OR_RETURN(v1::Model model, DescribeModelFile("config.json", ""));
//   ASSIGN_OR_RETURN(model, catalog.Complete(std::move(model)));
//
// A file that is malformed, passes a limit, holds no text generator or has a
// layout that cannot be sized is INVALID_ARGUMENT, with the reason.

#ifndef FITMATRIX_CATALOG_IMPORT_DESCRIBE_H_
#define FITMATRIX_CATALOG_IMPORT_DESCRIBE_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "fitmatrix/v1/model.pb.h"

namespace fitmatrix {

// Describes the model in `request`, and touches no file. The error starts with
// the request's field.
absl::StatusOr<v1::Model> DescribeModel(
    const v1::DescribeModelRequest& request);

// Describes the model at `path`: a config.json or params.json, a folder that
// holds one, or a GGUF file or header, told apart by content. An
// hf_quant_config.json beside a config gives its quant. Only a GGUF file's
// header is read, and any part of a split file stands for all the parts beside
// it. An empty `name` means the name in the file, or else the file's or
// folder's own. `local_path` is set if the weights are there too. The error
// starts with the path, and is NOT_FOUND if nothing is there.
absl::StatusOr<v1::Model> DescribeModelFile(const std::string& path,
                                            absl::string_view name);

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_IMPORT_DESCRIBE_H_
