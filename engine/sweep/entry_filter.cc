#include "engine/sweep/entry_filter.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "catalog/base/status.h"
#include "engine/request/options.h"
#include "engine/sweep/filter_values.h"

namespace fitmatrix {
namespace {

constexpr int32_t kAnyCount = std::numeric_limits<int32_t>::max();

// The most devices that `machine` may have within `budget`, if it takes `each`:
// for every device if it is bare, and otherwise in all. 0 is not known.
int32_t CountWithin(const Machine& machine, double each, double budget) {
  if (each == 0 || each > budget) return 0;
  if (!machine.is_bare()) return kAnyCount;
  const int32_t most = MaxDeviceCount();
  int32_t count = 1;
  while (count < most && each * (count + 1) <= budget) ++count;
  return count;
}

// Appends conditions. Each method does nothing unless its field `is_set`.
class ConditionList {
 public:
  ConditionList(const Grid& grid, std::vector<EntryCondition>* conditions)
      : grid_(grid), conditions_(*conditions) {}

  void Add(absl::string_view field, bool is_set, v1::Axis axis,
           absl::FunctionRef<int32_t(size_t)> allowed_at) {
    if (!is_set) return;
    EntryCondition condition = {.field = field, .axis = axis};
    for (int64_t i = 0; i < grid_.AxisSize(axis); ++i) {
      condition.allowed.push_back(allowed_at(i));
    }
    conditions_.push_back(std::move(condition));
  }

  void KeepModels(absl::string_view field, bool is_set,
                  absl::FunctionRef<bool(const v1::Model&)> keeps) {
    Add(field, is_set, v1::AXIS_MODEL, [&](size_t i) {
      return keeps(*grid_.models[i]->entry) ? kAnyCount : 0;
    });
  }

  // A machine is kept if all its devices are.
  void KeepDevices(absl::string_view field, bool is_set,
                   absl::FunctionRef<bool(const v1::Hardware&)> keeps) {
    Add(field, is_set, v1::AXIS_HARDWARE, [&](size_t i) {
      const auto kept = [&](const LikeDevices& group) {
        return keeps(*group.device->entry);
      };
      return absl::c_all_of(grid_.machines[i]->groups, kept) ? kAnyCount : 0;
    });
  }

 private:
  const Grid& grid_;
  std::vector<EntryCondition>& conditions_;
};

void AddModelConditions(const v1::Filter& filter, const FilterValues& values,
                        ConditionList& list) {
  using Model = v1::Model;
  list.KeepModels(
      "capabilities", !filter.capabilities().empty(), [&](const Model& model) {
        return absl::c_all_of(filter.capabilities(), [&](int capability) {
          return absl::c_linear_search(model.capabilities(), capability);
        });
      });
  list.KeepModels(
      "licenses", !filter.licenses().empty(),
      [&](const Model& model) { return values.licenses.Has(model.license()); });
  list.KeepModels("min_parameter_count", filter.min_parameter_count() > 0,
                  [&](const Model& model) {
                    return model.parameter_count() >=
                           filter.min_parameter_count();
                  });
  list.KeepModels("max_parameter_count", filter.max_parameter_count() > 0,
                  [&](const Model& model) {
                    return model.parameter_count() <=
                           filter.max_parameter_count();
                  });
  list.KeepModels("exclude_models", !filter.exclude_models().empty(),
                  [&](const Model& model) {
                    return !values.excluded_models.Has(model.id());
                  });
  list.KeepModels("exclude_families", !filter.exclude_families().empty(),
                  [&](const Model& model) {
                    return !values.excluded_families.Has(model.family());
                  });
}

void AddMachineConditions(const Grid& grid, const v1::Filter& filter,
                          const FilterValues& values, const CostTable& costs,
                          ConditionList& list) {
  using Hardware = v1::Hardware;
  list.KeepDevices("vendors", !filter.vendors().empty(),
                   [&](const Hardware& device) {
                     return values.vendors.Has(device.vendor());
                   });
  list.KeepDevices("exclude_vendors", !filter.exclude_vendors().empty(),
                   [&](const Hardware& device) {
                     return !values.excluded_vendors.Has(device.vendor());
                   });
  list.KeepDevices(
      "segments", !filter.segments().empty(), [&](const Hardware& device) {
        return absl::c_linear_search(filter.segments(), device.segment());
      });
  list.Add("exclude_hardware", !filter.exclude_hardware().empty(),
           v1::AXIS_HARDWARE, [&](size_t i) {
             const Machine& machine = *grid.machines[i];
             const auto named = [&](const LikeDevices& group) {
               return values.excluded_hardware.Has(group.device->entry->id());
             };
             return values.excluded_hardware.Has(machine.id()) ||
                            absl::c_any_of(machine.groups, named)
                        ? 0
                        : kAnyCount;
           });
  list.Add("max_power_watts", filter.max_power_watts() > 0, v1::AXIS_HARDWARE,
           [&](size_t i) {
             const Machine& machine = *grid.machines[i];
             return CountWithin(machine,
                                machine.Total(&Hardware::power_watts, 1),
                                filter.max_power_watts());
           });
  list.Add("max_price_usd",
           filter.max_price_usd() > 0 && !costs.depends_on_run(),
           v1::AXIS_HARDWARE, [&](size_t i) {
             return CountWithin(*grid.machines[i],
                                costs.IsDoubted(i) ? 0 : costs.LeastAmount(i),
                                filter.max_price_usd());
           });
}

}  // namespace

absl::StatusOr<EntryFilter> EntryFilter::Create(const Grid& grid,
                                                const v1::Filter& filter,
                                                const CostTable& costs) {
  ASSIGN_OR_RETURN(FilterValues values, FilterValues::Resolve(grid, filter));
  EntryFilter entries = {.notes = std::move(values.notes)};
  ConditionList list(grid, &entries.conditions);
  AddModelConditions(filter, values, list);
  AddMachineConditions(grid, filter, values, costs, list);
  const v1::CatalogFile& catalog = grid.estimator->catalog().contents();
  list.Add(
      "exclude_quants", !filter.exclude_quants().empty(), v1::AXIS_QUANT,
      [&](size_t i) {
        return values.excluded_quants.Has(catalog.quants(grid.quants[i]).id())
                   ? 0
                   : kAnyCount;
      });
  return entries;
}

std::vector<int32_t> EntryFilter::AllowedOn(const Grid& grid,
                                            v1::Axis axis) const {
  std::vector<int32_t> allowed(grid.AxisSize(axis), kAnyCount);
  for (const EntryCondition& condition : conditions) {
    if (condition.axis != axis) continue;
    for (size_t i = 0; i < allowed.size(); ++i) {
      allowed[i] = std::min(allowed[i], condition.allowed[i]);
    }
  }
  return allowed;
}

}  // namespace fitmatrix
