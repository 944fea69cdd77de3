// The fields of a filter that ask about a model, a quant or a machine, and so
// are settled before any cell is computed.

#ifndef FITMATRIX_ENGINE_SWEEP_ENTRY_FILTER_H_
#define FITMATRIX_ENGINE_SWEEP_ENTRY_FILTER_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/sweep/cost_table.h"
#include "engine/sweep/grid.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// What one field says of each value on one axis.
struct EntryCondition {
  absl::string_view field;         // Of v1::Filter.
  v1::Axis axis = v1::AXIS_MODEL;  // Or AXIS_QUANT, or AXIS_HARDWARE.
  // By position on that axis: 0 for what is dropped. For a machine that is
  // kept, the most devices that it may have.
  std::vector<int32_t> allowed;
};

struct EntryFilter {
  // `costs` must not be empty if there is a price limit, which is left out
  // where the cost depends on the run. The error names the field.
  static absl::StatusOr<EntryFilter> Create(const Grid& grid,
                                            const v1::Filter& filter,
                                            const CostTable& costs);

  // What all the conditions on `axis` allow, as in EntryCondition.
  std::vector<int32_t> AllowedOn(const Grid& grid, v1::Axis axis) const;

  std::vector<EntryCondition> conditions;  // One for each field that is set.
  std::vector<v1::Finding> notes;          // On values that match nothing.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_ENTRY_FILTER_H_
