// The models, devices, machines and buyer that one request brings with it.

#ifndef FITMATRIX_ENGINE_REQUEST_CUSTOM_ENTRIES_H_
#define FITMATRIX_ENGINE_REQUEST_CUSTOM_ENTRIES_H_

#include <memory>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/model/prepared_model.h"
#include "engine/request/buyer.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"
#include "engine/runtime/prepared_machine.h"

namespace fitmatrix {

// Each Add() validates and prepares an entry, which then lives as long as this
// object, even if it is moved. The error names `field`. `asked` is a cell that
// has the request's options.
class CustomEntries {
 public:
  // A copy would point into the original.
  CustomEntries() = default;
  CustomEntries(CustomEntries&&) noexcept = default;
  CustomEntries& operator=(CustomEntries&&) noexcept = default;

  absl::StatusOr<const PreparedModel*> Add(const PreparedCatalog& catalog,
                                           absl::string_view field,
                                           const v1::Model& model);
  // As a bare device.
  absl::StatusOr<const PreparedMachine*> Add(const PreparedCatalog& catalog,
                                             absl::string_view field,
                                             const v1::Hardware& hardware);
  absl::StatusOr<const PreparedMachine*> Add(const PreparedCatalog& catalog,
                                             absl::string_view field,
                                             v1::Machine machine,
                                             const Cell& asked);
  absl::StatusOr<const PreparedBuyer*> Add(const PreparedCatalog& catalog,
                                           absl::string_view field,
                                           const v1::Buyer& buyer,
                                           const Cell& asked);

  // The same for whatever FindHardware() makes of `name`. `asked` must have its
  // buyer too.
  absl::StatusOr<const PreparedMachine*> AddNamed(
      const PreparedCatalog& catalog, absl::string_view field,
      absl::string_view name, const Cell& asked);

 private:
  template <typename T>
  T& Keep(T value) {
    auto kept = std::make_shared<T>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  // REQUIRES: `machine` is complete.
  const PreparedMachine* Prepare(const PreparedCatalog& catalog,
                                 v1::Machine machine, const Cell& asked);

  // A device takes three: its entry, itself and its machine.
  absl::InlinedVector<std::shared_ptr<const void>, 3> kept_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_REQUEST_CUSTOM_ENTRIES_H_
