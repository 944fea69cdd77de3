#ifndef FITMATRIX_ENGINE_REQUEST_RESOLVE_H_
#define FITMATRIX_ENGINE_REQUEST_RESOLVE_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/request/cell.h"
#include "engine/request/custom_entries.h"
#include "engine/request/prepared_catalog.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Returns the cell that `request` asks about, whose own entries are
// kept in `custom`, and whose `model_name` points into `request`. If the
// request names no quant, the caller must choose one. The error names the
// field.
absl::StatusOr<Cell> ResolveCell(const PreparedCatalog& catalog,
                                 const v1::EvaluateRequest& request,
                                 CustomEntries* custom);

// Two of its steps, for other requests that have the same fields.
// `custom_model` is null if the request has none.
absl::StatusOr<const PreparedModel*> ResolveModel(
    const PreparedCatalog& catalog, absl::string_view name,
    const v1::Model* custom_model, CustomEntries* custom);
absl::StatusOr<int> ResolveWorkload(const Catalog& catalog,
                                    absl::string_view name);

// Refuses a size for the user's file that no file of the cell's model and quant
// could have.
absl::Status CheckFileSize(const v1::CatalogFile& catalog, const Cell& cell);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_REQUEST_RESOLVE_H_
