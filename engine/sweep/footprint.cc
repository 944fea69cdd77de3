// The constants are measured, and tests/engine/footprint_test.cc holds them to
// what the allocator hands out.

#include "engine/sweep/footprint.h"

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "engine/model/quant_files.h"
#include "engine/request/buyer.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/query.h"

namespace fitmatrix {
namespace {

// Beside its files: the completed entry, a layout and its dimensions.
constexpr int64_t kBytesPerModel = 2'000;
// A custom device, or a machine without its devices.
constexpr int64_t kBytesPerMachine = 2'000;
// A plan's sizes of replica on one machine, or a candidate's quotes.
constexpr int64_t kSearchBytesPerMachine = 4'000;
// A machine's terms and bounds, and those of each of its devices, under one
// set of quants that ask alike of it.
constexpr int64_t kLayoutBytesPerMachine = 240;
constexpr int64_t kLayoutBytesPerDevice = 14;
// The advisor's caches, when they are full.
constexpr int64_t kAdvisorBytes = 10 << 20;
// An amount for each kind of host, on a machine and device count.
constexpr int64_t kBytesPerHostKind = 2 * sizeof(double);

int64_t CountWithin(int64_t count, int64_t limit) {
  return count <= limit ? count : 0;
}

// Any name may be a machine's, such as "2x 3090".
template <typename Request>
int64_t OwnMachineCount(const Request& request, int64_t custom_device_count,
                        int64_t limit) {
  return CountWithin(request.hardware_size() + custom_device_count +
                         EntryCountOf(request.machines()),
                     limit) +
         CountWithin(EntryCountOf(request.buyer().candidates()), limit);
}

int64_t LayoutBytes(const Grid& grid) {
  absl::flat_hash_set<int> layouts;
  for (const int quant : grid.quants)
    layouts.insert(grid.estimator->FirstAlikeQuant(quant));
  int64_t bytes = 0;
  for (const PreparedMachine* machine : grid.machines) {
    bytes += kLayoutBytesPerMachine +
             (kLayoutBytesPerDevice * machine->own_device_count);
  }
  return bytes * std::ssize(layouts);
}

}  // namespace

int64_t EntryBytes(const Catalog& catalog,
                   const v1::EvaluateMatrixRequest& request,
                   int64_t max_axis_names) {
  const int64_t model_bytes =
      kBytesPerModel +
      (catalog.contents().quants_size() * int64_t{sizeof(QuantFiles)});
  return (model_bytes *
          CountWithin(request.custom_models_size(), max_axis_names)) +
         (kBytesPerMachine * OwnMachineCount(request,
                                             request.custom_hardware_size(),
                                             max_axis_names));
}

int64_t EntryBytes(const v1::PlanServingRequest& request,
                   int64_t max_axis_names) {
  return (kBytesPerMachine + kSearchBytesPerMachine) *
         OwnMachineCount(request, 0, max_axis_names);
}

int64_t EntryBytes(const v1::EvaluateRequest& request) {
  const auto& candidates = request.buyer().candidates();
  if (candidates.size() > kMaxCandidates) return 0;
  return (kBytesPerMachine + kSearchBytesPerMachine) * EntryCountOf(candidates);
}

int64_t SweepBytes(const Grid& grid, const Query& query,
                   const v1::EvaluateMatrixRequest& request) {
  const int64_t setup_count =
      std::ssize(grid.machines) * std::ssize(grid.device_counts);
  int64_t bytes = LayoutBytes(grid);
  if (query.costs.depends_on_run())
    bytes += setup_count * query.costs.host_kind_count() * kBytesPerHostKind;
  if (query.basket.has_value())
    bytes += setup_count * (std::ssize(grid.models) + 1) * int64_t{sizeof(Key)};
  if (request.include_recommendations()) bytes += kAdvisorBytes;
  return bytes;
}

}  // namespace fitmatrix
