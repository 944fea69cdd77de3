#include "engine/sweep/grid.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"
#include "catalog/base/fields.h"
#include "catalog/base/status.h"
#include "catalog/named_quant.h"
#include "engine/request/named_file.h"
#include "engine/request/options.h"
#include "engine/sweep/bad_names.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

// A sweep holds about 170 bytes for each device of each machine.
constexpr int64_t kDevicesPerAxisName = 16;

using AxisNames = google::protobuf::RepeatedPtrField<std::string>;

absl::Status CheckAxisLengths(const v1::EvaluateMatrixRequest& request,
                              int64_t limit) {
  const std::pair<absl::string_view, int64_t> lengths[] = {
      {"models", int64_t{request.models_size()} + request.custom_models_size()},
      {"hardware",
       int64_t{request.hardware_size()} + request.custom_hardware_size()},
      {"machines", int64_t{request.hardware_size()} +
                       request.custom_hardware_size() +
                       EntryCountOf(request.machines())},
      {"buyer.candidates", EntryCountOf(request.buyer().candidates())},
      {"quants", request.quants_size()},
      {"workloads", request.workloads_size()},
      {"device_counts", request.device_counts_size()},
      {"filter.vendors", request.filter().vendors_size()},
      {"filter.segments", request.filter().segments_size()},
      {"filter.capabilities", request.filter().capabilities_size()},
      {"filter.licenses", request.filter().licenses_size()},
      {"filter.exclude_models", request.filter().exclude_models_size()},
      {"filter.exclude_families", request.filter().exclude_families_size()},
      {"filter.exclude_hardware", request.filter().exclude_hardware_size()},
      {"filter.exclude_quants", request.filter().exclude_quants_size()},
      {"filter.exclude_vendors", request.filter().exclude_vendors_size()}};
  for (const auto& [field, length] : lengths) {
    if (length > limit) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s: %d entries are past the limit max_axis_names of %d; split the "
          "request",
          field, length, limit));
    }
  }
  return absl::OkStatus();
}

// Returns the distinct entries that `names` give, in order, or the first
// `default_count` if there are no names.
std::vector<int> ResolveNames(const Catalog& catalog, EntryKind kind,
                              absl::string_view field, const AxisNames& names,
                              int default_count, BadNames& bad) {
  std::vector<int> indices(names.empty() ? default_count : 0);
  std::iota(indices.begin(), indices.end(), 0);
  absl::flat_hash_set<absl::string_view> typed;
  absl::flat_hash_set<int> seen;
  for (const std::string& name : names) {
    if (bad.full() || !typed.insert(name).second) continue;
    const absl::StatusOr<int> index = FindNamed(catalog, kind, field, name);
    if (!index.ok()) {
      bad.Add(field, name, index.status());
    } else if (seen.insert(*index).second) {
      indices.push_back(*index);
    }
  }
  return indices;
}

const std::string& IdOf(const PreparedModel& model) {
  return model.entry->id();
}
const std::string& IdOf(const PreparedMachine& machine) { return machine.id(); }

// `context` is whatever else CustomEntries::Add() takes with one of `messages`.
template <typename Messages, typename Prepared, typename... Context>
absl::Status AppendCustom(absl::string_view field, const Messages& messages,
                          Grid* grid, std::vector<const Prepared*>* axis,
                          const Context&... context) {
  if (messages.empty()) return absl::OkStatus();
  absl::flat_hash_set<absl::string_view> ids;
  ids.reserve(axis->size() + messages.size());
  for (const Prepared* named : *axis) ids.insert(IdOf(*named));
  const auto path_of = [&](int64_t i) {
    return absl::StrCat(field, "[", i, "]");
  };
  // Preparing thousands of entries takes longer than sweeping them.
  const size_t first = grid->custom.size();
  grid->custom.resize(first + messages.size());
  std::vector<absl::StatusOr<const Prepared*>> results(messages.size());
  ParallelFor(messages.size(), [&](int64_t i) {
    results[i] =
        grid->custom[first + i].Add(grid->estimator->catalog(), path_of(i),
                                    messages[static_cast<int>(i)], context...);
  });
  for (int i = 0; i < messages.size(); ++i) {
    ASSIGN_OR_RETURN(const Prepared* added, results[i]);
    if (!ids.insert(IdOf(*added)).second) {
      return absl::InvalidArgumentError(absl::StrCat(
          path_of(i), ".id: \"", IdOf(*added),
          "\" is already on this axis; give it its own id or name"));
    }
    axis->push_back(added);
  }
  return absl::OkStatus();
}

void ResolveHardwareNames(const v1::EvaluateMatrixRequest& request, Grid* grid,
                          BadNames& bad) {
  const PreparedCatalog& catalog = grid->estimator->catalog();
  if (request.hardware().empty() && request.custom_hardware().empty() &&
      request.machines().empty()) {
    for (int i = 0; i < catalog.contents().hardware_size(); ++i) {
      grid->machines.push_back(&catalog.bare_device(i));
    }
  }
  CustomEntries& named = grid->custom.emplace_back();
  absl::flat_hash_set<absl::string_view> typed;
  absl::flat_hash_set<absl::string_view> ids;
  for (const std::string& name : request.hardware()) {
    if (bad.full() || !typed.insert(name).second) continue;
    const absl::StatusOr<const PreparedMachine*> machine =
        named.AddNamed(catalog, "hardware", name, grid->prototype);
    if (!machine.ok()) {
      bad.Add("hardware", name, machine.status());
    } else if (ids.insert((*machine)->id()).second) {
      grid->machines.push_back(*machine);
    }
  }
}

// For a request with no quants: keeps each model that is named with quants or a
// format, or was imported from a quantized file, to those, and takes a quant
// that no model is left with off the axis.
//
// REQUIRES: the grid has its models, and every quant in the catalog's order.
void KeepImpliedQuants(const AxisNames& names, Grid* grid) {
  const PreparedCatalog& catalog = grid->estimator->catalog();
  absl::flat_hash_map<const v1::Model*, std::vector<bool>> by_model;
  bool any_implied = false;
  Cell cell = grid->prototype;
  const auto add = [&](const PreparedModel& model, absl::string_view name) {
    std::vector<bool>& wanted = by_model[model.entry];
    wanted.resize(grid->quants.size());
    cell.model = &model;
    if (const auto quant = QuantOfNamedFile(catalog, cell, name)) {
      wanted[quant->index] = true;
      any_implied = true;
      return;
    }
    const std::optional<int> engine =
        cell.runtime.has_value()
            ? std::nullopt
            : EngineOfFormat(catalog, FormatInName(*model.entry, name));
    any_implied |= engine.has_value();
    for (const int quant : grid->quants) {
      if (!engine || catalog.runtimes().quants[*engine][quant].loads)
        wanted[quant] = true;
    }
  };
  for (const std::string& name : names) {
    add(catalog.model(
            catalog.source().Candidates(EntryKind::kModel, name).front()),
        name);
  }
  for (const PreparedModel* model : grid->models) {
    const v1::Model& entry = *model->entry;
    if (entry.has_weights_file() && !by_model.contains(&entry)) {
      add(*model, entry.id());
    }
  }
  if (!any_implied) return;
  const auto wants = [&](const PreparedModel* model, int quant) {
    const auto it = by_model.find(model->entry);
    return it == by_model.end() || it->second[quant];
  };
  std::erase_if(grid->quants, [&](int quant) {
    return absl::c_none_of(grid->models, [&](const PreparedModel* model) {
      return wants(model, quant);
    });
  });
  for (const PreparedModel* model : grid->models) {
    std::vector<bool>& wanted = grid->wanted_quants.emplace_back();
    for (const int quant : grid->quants) wanted.push_back(wants(model, quant));
  }
}

// `bad` may have faults already, which are reported with those of the names.
absl::Status ResolveEntries(const v1::EvaluateMatrixRequest& request,
                            BadNames bad, Grid* grid) {
  const Catalog& catalog = grid->estimator->catalog().source();
  const v1::CatalogFile& all = catalog.contents();
  for (const int index : ResolveNames(
           catalog, EntryKind::kModel, "models", request.models(),
           request.custom_models().empty() ? all.models_size() : 0, bad)) {
    grid->models.push_back(&grid->estimator->catalog().model(index));
  }
  ResolveHardwareNames(request, grid, bad);
  grid->quants = ResolveNames(catalog, EntryKind::kQuant, "quants",
                              request.quants(), all.quants_size(), bad);
  grid->workloads =
      ResolveNames(catalog, EntryKind::kWorkload, "workloads",
                   request.workloads(), all.workloads_size(), bad);
  RETURN_IF_ERROR(bad.status());
  RETURN_IF_ERROR(AppendCustom("custom_models", request.custom_models(), grid,
                               &grid->models));
  if (request.quants().empty()) KeepImpliedQuants(request.models(), grid);
  RETURN_IF_ERROR(AppendCustom("custom_hardware", request.custom_hardware(),
                               grid, &grid->machines));
  return AppendCustom("machines", request.machines(), grid, &grid->machines,
                      grid->prototype);
}

absl::Status CheckMachineCounts(const v1::EvaluateMatrixRequest& request,
                                const Grid& grid, int64_t max_axis_names) {
  int64_t device_count = 0;
  for (const PreparedMachine* machine : grid.machines) {
    if (machine->is_bare()) continue;
    device_count += machine->own_device_count;
    RETURN_IF_ERROR(CheckDeviceCount(
        "options.device_count", request.options().device_count(), *machine));
    if (request.device_counts().empty()) continue;
    for (const int32_t count : grid.device_counts) {
      RETURN_IF_ERROR(CheckDeviceCount("device_counts", count, *machine));
    }
  }
  const int64_t limit = kDevicesPerAxisName * max_axis_names;
  if (device_count <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("machines: %d devices in all are past the limit of %d, "
                      "which is %d times max_axis_names; split the request",
                      device_count, limit, kDevicesPerAxisName));
}

absl::Status ResolveCounts(const v1::EvaluateMatrixRequest& request,
                           Grid* grid) {
  if (request.device_counts().empty()) {
    grid->device_counts = {grid->prototype.options.device_count()};
  } else if (request.options().device_count() != 0) {
    return absl::InvalidArgumentError(
        "device_counts: set either this or options.device_count");
  }
  for (const int32_t count : request.device_counts()) {
    if (!absl::c_linear_search(grid->device_counts, count)) {
      grid->device_counts.push_back(count);
    }
  }
  return absl::OkStatus();
}

}  // namespace

int64_t EntryCountOf(
    const google::protobuf::RepeatedPtrField<v1::Machine>& machines) {
  int64_t count = machines.size();
  for (const v1::Machine& machine : machines) {
    count += absl::c_count_if(
        machine.devices(), std::mem_fn(&v1::DeviceGroup::has_custom_hardware));
  }
  return count;
}

absl::StatusOr<Grid> Grid::Create(std::shared_ptr<const Estimator> estimator,
                                  const v1::EvaluateMatrixRequest& request,
                                  int64_t max_axis_names) {
  RETURN_IF_ERROR(CheckAxisLengths(request, max_axis_names));
  RETURN_IF_ERROR(CheckFields(request));
  Grid grid = {.estimator = std::move(estimator)};
  BadNames bad;
  if (absl::StatusOr<Cell> cell =
          CellWithOptions(grid.estimator->catalog(), request.options());
      cell.ok()) {
    grid.prototype = *std::move(cell);
  } else {
    bad.Add("options", "", cell.status());
  }
  if (request.has_buyer()) {
    ASSIGN_OR_RETURN(
        grid.prototype.buyer,
        grid.custom.emplace_back().Add(grid.estimator->catalog(), "buyer",
                                       request.buyer(), grid.prototype));
  }
  RETURN_IF_ERROR(ResolveCounts(request, &grid));
  RETURN_IF_ERROR(ResolveEntries(request, std::move(bad), &grid));
  RETURN_IF_ERROR(CheckMachineCounts(request, grid, max_axis_names));
  return grid;
}

int64_t Grid::AxisSize(v1::Axis axis) const {
  switch (axis) {
    case v1::AXIS_MODEL:
    case v1::AXIS_FAMILY:
      return std::ssize(models);
    case v1::AXIS_HARDWARE:
      return std::ssize(machines);
    case v1::AXIS_QUANT:
      return std::ssize(quants);
    case v1::AXIS_WORKLOAD:
      return std::ssize(workloads);
    default:
      return std::ssize(device_counts);
  }
}

int64_t Grid::cell_count() const {
  return static_cast<int64_t>(models.size() * machines.size() *
                              hardware_stride());
}

uint64_t Grid::FirstIndex(const GridLine& line) const {
  const uint64_t within = (((line.quant * workloads.size()) + line.workload) *
                           device_counts.size()) +
                          line.count;
  return (line.model * machines.size() * hardware_stride()) + within;
}

void Grid::MoveTo(const GridLine& line, Cell* cell) const {
  cell->model = models[line.model];
  cell->quant = quants[line.quant];
  cell->workload = workloads[line.workload];
  cell->options.set_device_count(device_counts[line.count]);
}

void Grid::MoveTo(uint64_t index, Cell* cell) const {
  const auto take = [&index](const auto& axis) {
    const auto value = axis[index % axis.size()];
    index /= axis.size();
    return value;
  };
  const int32_t count = take(device_counts);
  cell->workload = take(workloads);
  cell->quant = take(quants);
  cell->MoveTo(*take(machines), count);
  cell->model = take(models);
}

}  // namespace fitmatrix
