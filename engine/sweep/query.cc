#include "engine/sweep/query.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "catalog/base/enum_word.h"
#include "catalog/base/fields.h"
#include "catalog/base/status.h"
#include "catalog/base/units.h"

namespace fitmatrix {
namespace {

constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

absl::Status CheckShape(const v1::EvaluateMatrixRequest& request) {
  if (absl::c_linear_search(request.best_per(), v1::AXIS_UNSPECIFIED)) {
    return absl::InvalidArgumentError(
        "best_per: name an axis, not AXIS_UNSPECIFIED");
  }
  if (request.limit() < 0) {
    return absl::InvalidArgumentError(
        "limit: must be positive, or 0 for every row");
  }
  RETURN_IF_ERROR(CheckRange("shard_index", request.shard_index(), 0,
                             std::max(0, request.shard_count() - 1)));
  if (request.pareto_only() && request.shard_count() > 0) {
    return absl::InvalidArgumentError(
        "shard_count: a price frontier needs every cell; unset it or "
        "pareto_only");
  }
  return absl::OkStatus();
}

float RoundUp(double value) {
  const float near = Narrow(value);
  return near < value ? std::nextafter(near, kFloatInfinity) : near;
}

FigureFilter CompileFigureFilter(const v1::Filter& filter) {
  FigureFilter figures = {.min_score = RoundUp(filter.min_score()),
                          .min_decode_tokens_per_second =
                              RoundUp(filter.min_decode_tokens_per_second())};
  if (filter.worst_fit() != v1::FIT_UNSPECIFIED)
    figures.worst_fit = filter.worst_fit();
  if (filter.max_ttft_ms() > 0) {
    figures.max_ttft_ms = -RoundUp(-filter.max_ttft_ms());
    figures.worst_timed_fit = v1::FIT_OFFLOAD;
  }
  return figures;
}

std::vector<absl::string_view> FieldsSetIn(const v1::Filter& filter) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Filter::GetReflection()->ListFields(filter, &fields);
  std::vector<absl::string_view> names;
  names.reserve(fields.size());
  for (const auto* field : fields) {
    // Protobuf takes -0 for a value, where 0 is unset.
    if (field->cpp_type() !=
            google::protobuf::FieldDescriptor::CPPTYPE_DOUBLE ||
        v1::Filter::GetReflection()->GetDouble(filter, field) != 0)
      names.emplace_back(field->name());
  }
  return names;
}

absl::Status CompileFilter(const Grid& grid, const v1::Filter& filter,
                           Query& query) {
  query.filter_fields = FieldsSetIn(filter);
  query.figures = CompileFigureFilter(filter);
  const v1::CatalogFile& catalog = grid.estimator->catalog().contents();
  for (const int workload : grid.workloads) {
    query.usable_rates.push_back(
        filter.exclude_too_slow()
            ? RoundUp(catalog.workloads(workload).usable_tokens_per_second())
            : 0);
  }
  query.published_only = filter.published_only();
  query.max_price = filter.max_price_usd();
  ASSIGN_OR_RETURN(query.entries,
                   EntryFilter::Create(grid, filter, query.costs));
  for (const int32_t allowed : query.entries.AllowedOn(grid, v1::AXIS_MODEL))
    query.kept_models.push_back(allowed > 0);
  for (const int32_t allowed : query.entries.AllowedOn(grid, v1::AXIS_QUANT))
    query.kept_quants.push_back(allowed > 0);
  query.max_device_counts = query.entries.AllowedOn(grid, v1::AXIS_HARDWARE);
  return absl::OkStatus();
}

absl::Status CheckBasket(const Grid& grid,
                         const v1::EvaluateMatrixRequest& request) {
  RETURN_IF_ERROR(CheckFields(request.basket(), "basket."));
  const int64_t models = std::ssize(grid.models);
  if (models > Query::kMaxBasketModels) {
    return BadField("basket",
                    absl::StrFormat("%d models are past the limit of %d; name "
                                    "the ones that each machine must run",
                                    models, Query::kMaxBasketModels));
  }
  const int64_t members =
      models * std::ssize(grid.machines) * std::ssize(grid.device_counts);
  if (members > Query::kMaxBasketMembers) {
    return BadField(
        "basket",
        absl::StrFormat("models times machines times device counts is %d, past "
                        "the limit of %d; split the request",
                        members, Query::kMaxBasketMembers));
  }
  for (const int axis : request.best_per()) {
    if (axis == v1::AXIS_HARDWARE || axis == v1::AXIS_DEVICE_COUNT) continue;
    return BadField(
        "best_per",
        absl::StrCat("a basket's row is a machine and a device count, with no "
                     "one ",
                     EnumWord(v1::Axis_descriptor(), axis),
                     "; keep the best per hardware or device count, or drop "
                     "the basket"));
  }
  return absl::OkStatus();
}

// Gives each machine a slot of its own, or of its device count, or one for all.
void AssignSlots(const Grid& grid, Query& query) {
  absl::flat_hash_map<int64_t, int32_t> slots;
  query.machine_slots.clear();
  for (const PreparedMachine* machine : grid.machines) {
    int64_t group = 0;
    if (query.grouped[v1::AXIS_HARDWARE]) {
      group = std::ssize(query.machine_slots);
    } else if (query.grouped[v1::AXIS_DEVICE_COUNT]) {
      group = machine->DeviceCount(grid.device_counts.front());
    }
    query.machine_slots.push_back(
        slots.try_emplace(group, slots.size()).first->second);
  }
  query.machine_slot_count = static_cast<int32_t>(slots.size());
}

}  // namespace

absl::StatusOr<Query> Query::Create(const Grid& grid,
                                    const v1::EvaluateMatrixRequest& request) {
  const v1::Filter& filter = request.filter();
  RETURN_IF_ERROR(CheckFields(filter, "filter."));
  RETURN_IF_ERROR(CheckShape(request));
  Query query = {.has_best_per = !request.best_per().empty(),
                 .pareto_only = request.pareto_only(),
                 .explain = request.explain(),
                 .shard_index = request.shard_index(),
                 .shard_count = std::max(1, request.shard_count())};
  if (request.rank_by() != v1::RANK_BY_UNSPECIFIED)
    query.rank_by = request.rank_by();
  for (const int axis : request.best_per()) query.grouped[axis] = true;
  if (query.pareto_only || filter.max_price_usd() > 0 ||
      query.rank_by == v1::RANK_BY_PRICE ||
      query.rank_by == v1::RANK_BY_VALUE) {
    ASSIGN_OR_RETURN(query.costs, CostTable::Create(grid));
  }
  if (request.has_basket()) {
    RETURN_IF_ERROR(CheckBasket(grid, request));
    query.basket = request.basket().combine();
  }
  if (!query.has_best_per) {
    if (query.pareto_only && !query.basket)
      query.slots_per_machine = query.costs.host_kind_count();
    // Of the cells at one price, only the best can be on the frontier.
    query.grouped.fill(!query.pareto_only && !query.basket);
    query.grouped[v1::AXIS_HARDWARE] = query.grouped[v1::AXIS_DEVICE_COUNT] =
        true;
  }
  RETURN_IF_ERROR(CompileFilter(grid, filter, query));
  AssignSlots(grid, query);
  return query;
}

int64_t Query::MaxRowCount(const Grid& grid) const {
  int64_t count = slot_count();
  for (const v1::Axis axis :
       {v1::AXIS_QUANT, v1::AXIS_WORKLOAD, v1::AXIS_DEVICE_COUNT}) {
    if (grouped[axis]) count *= grid.AxisSize(axis);
  }
  if (grouped[v1::AXIS_MODEL] || grouped[v1::AXIS_FAMILY])
    count *= std::ssize(grid.models);
  return (count + shard_count - 1) / shard_count;
}

Query Query::ForBasketMembers(const Grid& grid) const {
  Query members = *this;
  if (rank_by == v1::RANK_BY_NONE) members.rank_by = v1::RANK_BY_SCORE;
  members.grouped[v1::AXIS_MODEL] = members.grouped[v1::AXIS_HARDWARE] =
      members.grouped[v1::AXIS_DEVICE_COUNT] = members.has_best_per = true;
  members.pareto_only = false;
  members.basket.reset();
  members.shard_index = 0;
  members.shard_count = 1;
  members.figures.worst_fit =
      std::min<int32_t>(figures.worst_fit, v1::FIT_OFFLOAD);
  AssignSlots(grid, members);
  return members;
}

bool Query::KeepsEveryCell() const {
  return !has_best_per && !pareto_only && !basket && shard_count == 1;
}

}  // namespace fitmatrix
