// Estimates cells from one catalog.
//
//   auto estimator = Estimator::Create(catalog);
//   const PreparedCatalog& entries = estimator->catalog();
//   Cell cell = {.model = &entries.model(0),
//                .machine = &entries.bare_device(0)};
//   estimator->Evaluate(cell, &evaluation);

#ifndef FITMATRIX_ENGINE_ANSWER_ESTIMATOR_H_
#define FITMATRIX_ENGINE_ANSWER_ESTIMATOR_H_

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/catalog.h"
#include "engine/estimate/figures.h"
#include "engine/estimate/simd/device_groups.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"

namespace fitmatrix {

// Immutable, and safe to share between threads.
class Estimator {
 public:
  static std::shared_ptr<const Estimator> Create(
      std::shared_ptr<const Catalog> catalog);

  const PreparedCatalog& catalog() const { return catalog_; }

  // Overwrites `evaluation` with the answer for `cell`.
  void Evaluate(const Cell& cell, v1::Evaluation* evaluation) const;

  // The gist of Evaluate(), several times faster.
  Figures Estimate(const Cell& cell) const;

  // Estimate() with each of the catalog's devices in place of `cell.machine`,
  // by index. Vectorised: a few nanoseconds a device.
  std::vector<Figures> EstimateOnEveryDevice(const Cell& cell) const;

  // Whether the weights alone rule `cell` out, or its quant does. If so it
  // does not run. It costs a few nanoseconds.
  bool PlainlyFails(const Cell& cell) const;

  // Whether `machines` are the catalog's devices, in its order.
  bool IsEveryDevice(
      const std::vector<const PreparedMachine*>& machines) const {
    return machines == all_hardware_;
  }

  // Returns the first of the catalog's quants that has the groups of `quant`.
  int FirstAlikeQuant(int quant) const { return first_alike_quants_[quant]; }

  // GroupMachines() for `machines`. The groups of all the catalog's devices,
  // with their default runtimes, are built once and shared.
  using SharedGroups = std::shared_ptr<const std::vector<SimdGroup>>;
  SharedGroups GroupsFor(const std::vector<const PreparedMachine*>& machines,
                         int quant, const RuntimeNeeds& needs) const;

 private:
  struct LazyGroups {
    std::once_flag built;
    SharedGroups groups;
  };

  explicit Estimator(std::shared_ptr<const Catalog> catalog);

  PreparedCatalog catalog_;
  std::vector<const PreparedMachine*> all_hardware_;
  std::vector<int> first_alike_quants_;
  // By quant, then for one user and for several.
  mutable std::vector<std::array<LazyGroups, 2>> default_groups_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ANSWER_ESTIMATOR_H_
