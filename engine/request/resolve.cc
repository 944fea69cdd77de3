#include "engine/request/resolve.h"

#include <algorithm>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/fields.h"
#include "catalog/base/format.h"
#include "catalog/base/status.h"
#include "catalog/base/units.h"
#include "catalog/named_quant.h"
#include "engine/request/options.h"

namespace fitmatrix {
namespace {

absl::StatusOr<const PreparedMachine*> ResolveMachine(
    const PreparedCatalog& catalog, const v1::EvaluateRequest& request,
    const Cell& asked, CustomEntries* custom) {
  if (request.has_machine())
    return custom->Add(catalog, "machine", request.machine(), asked);
  if (request.has_custom_hardware()) {
    return custom->Add(catalog, "custom_hardware", request.custom_hardware());
  }
  if (request.hardware().empty()) {
    return absl::InvalidArgumentError(
        "hardware: name a device, or set machine or custom_hardware");
  }
  return custom->AddNamed(catalog, "hardware", request.hardware(), asked);
}

}  // namespace

absl::StatusOr<const PreparedModel*> ResolveModel(
    const PreparedCatalog& catalog, absl::string_view name,
    const v1::Model* custom_model, CustomEntries* custom) {
  if (custom_model != nullptr)
    return custom->Add(catalog, "custom_model", *custom_model);
  if (name.empty())
    return absl::InvalidArgumentError("model: name one, or set custom_model");
  ASSIGN_OR_RETURN(
      const int index,
      FindNamed(catalog.source(), EntryKind::kModel, "model", name));
  return &catalog.model(index);
}

absl::StatusOr<int> ResolveWorkload(const Catalog& catalog,
                                    absl::string_view name) {
  if (!name.empty())
    return FindNamed(catalog, EntryKind::kWorkload, "workload", name);
  // The last, so that an overlay's own standard workload wins.
  int index = catalog.contents().workloads_size() - 1;
  while (index > 0 && !catalog.contents().workloads(index).standard()) --index;
  return index;
}

absl::StatusOr<Cell> ResolveCell(const PreparedCatalog& catalog,
                                 const v1::EvaluateRequest& request,
                                 CustomEntries* custom) {
  RETURN_IF_ERROR(CheckFields(request));
  ASSIGN_OR_RETURN(Cell cell, CellWithOptions(catalog, request.options()));
  cell.file_gib = request.file_gib();
  cell.model_name = request.model();
  ASSIGN_OR_RETURN(cell.model, ResolveModel(catalog, request.model(),
                                            request.has_custom_model()
                                                ? &request.custom_model()
                                                : nullptr,
                                            custom));
  if (request.file_gib() != 0 && request.quant().empty() &&
      !ImpliedQuant(catalog.source(), *cell.model->entry, request.model())) {
    return absl::InvalidArgumentError("file_gib: also set the file's quant");
  }
  if (request.has_buyer()) {
    ASSIGN_OR_RETURN(cell.buyer,
                     custom->Add(catalog, "buyer", request.buyer(), cell));
  }
  ASSIGN_OR_RETURN(const PreparedMachine* machine,
                   ResolveMachine(catalog, request, cell, custom));
  RETURN_IF_ERROR(CheckDeviceCount("options.device_count",
                                   request.options().device_count(), *machine));
  cell.MoveTo(*machine, cell.options.device_count());
  ASSIGN_OR_RETURN(cell.workload,
                   ResolveWorkload(catalog.source(), request.workload()));
  if (!request.quant().empty()) {
    ASSIGN_OR_RETURN(cell.quant, FindNamed(catalog.source(), EntryKind::kQuant,
                                           "quant", request.quant()));
  }
  return cell;
}

absl::Status CheckFileSize(const v1::CatalogFile& catalog, const Cell& cell) {
  // Publishers' mixes of one quant differ by far less.
  constexpr double kLargestRatio = 2;
  if (cell.file_gib == 0) return absl::OkStatus();
  double usual_gib = 0;
  for (const ModelFile& file : cell.model->quants[cell.quant].files) {
    if (!file.offered() &&
        file.offer != ModelFile::Offer::kNoSmallerThanRelease)
      continue;
    usual_gib = file.weights.file_bytes() * kGibPerByte;
    if (std::max(cell.file_gib / usual_gib, usual_gib / cell.file_gib) <=
        kLargestRatio)
      return absl::OkStatus();
  }
  // The answer for a quant that the model lacks says so by itself.
  if (usual_gib == 0) return absl::OkStatus();
  return BadField(
      "file_gib",
      absl::StrCat(cell.file_gib, " cannot be the size of ",
                   Quoted(cell.model->entry->name()), " at ",
                   catalog.quants(cell.quant).id(), ", which is about ",
                   FigureText(usual_gib),
                   " GiB; give all the file's parts together, in GiB, or check "
                   "the model and quant"));
}

}  // namespace fitmatrix
