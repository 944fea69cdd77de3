#include "engine/sweep/best_per.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/sweep/filter_values.h"

namespace fitmatrix {
namespace {

std::vector<uint32_t> PositionsKept(const std::vector<bool>& kept) {
  std::vector<uint32_t> positions;
  for (uint32_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) positions.push_back(i);
  }
  return positions;
}

std::vector<uint32_t> LikeliestModelsFirst(const Grid& grid,
                                           const Query& query) {
  std::vector<uint32_t> models = PositionsKept(query.kept_models);
  if (query.rank_by == v1::RANK_BY_NONE && query.grouped[v1::AXIS_MODEL])
    return models;
  const bool by_speed = query.rank_by == v1::RANK_BY_DECODE ||
                        query.rank_by == v1::RANK_BY_TTFT ||
                        query.rank_by == v1::RANK_BY_VALUE;
  std::ranges::sort(models, {}, [&](uint32_t i) {
    const PreparedModel& model = *grid.models[i];
    return std::pair(by_speed ? model.dimensions.active_layer_parameter_count()
                              : -model.entry->quality().index(),
                     i);
  });
  return models;
}

std::vector<std::vector<uint32_t>> ModelSets(const Grid& grid,
                                             const Query& query) {
  std::vector<std::vector<uint32_t>> sets;
  absl::flat_hash_map<std::string, size_t> families;
  for (const uint32_t model : LikeliestModelsFirst(grid, query)) {
    size_t set = 0;
    if (query.grouped[v1::AXIS_MODEL]) {
      set = sets.size();
    } else if (query.grouped[v1::AXIS_FAMILY]) {
      const std::string& family = grid.models[model]->entry->family();
      set = families.try_emplace(WordSet::Fold(family), sets.size())
                .first->second;
    }
    if (set == sets.size()) sets.emplace_back();
    sets[set].push_back(model);
  }
  return sets;
}

}  // namespace

LineGroups::LineGroups(const Grid& grid, const Query& query)
    : model_sets_(ModelSets(grid, query)),
      quants_(PositionsKept(query.kept_quants)) {
  const auto along = [&](uint32_t GridLine::* position, v1::Axis axis,
                         const auto& values) {
    return Dimension{.position = position,
                     .size = static_cast<uint32_t>(values.size()),
                     .grouped = query.grouped[axis]};
  };
  dimensions_ = {
      along(&GridLine::count, v1::AXIS_DEVICE_COUNT, grid.device_counts),
      along(&GridLine::workload, v1::AXIS_WORKLOAD, grid.workloads),
      along(&GridLine::quant, v1::AXIS_QUANT, quants_)};
  for (const Dimension& dimension : dimensions_) {
    (dimension.grouped ? groups_per_set_ : members_per_model_) *=
        dimension.size;
  }
  for (const std::vector<uint32_t>& set : model_sets_) {
    line_count_ += std::ssize(set) * groups_per_set_ * members_per_model_;
  }
}

GridLine LineGroups::LineOf(int64_t group, int64_t member) const {
  GridLine line;
  for (const Dimension& dimension : dimensions_) {
    if (dimension.size == 1) continue;
    int64_t& rest = dimension.grouped ? group : member;
    line.*dimension.position = static_cast<uint32_t>(rest % dimension.size);
    rest /= dimension.size;
  }
  line.quant = quants_[line.quant];
  line.model = model_sets_[group][member];
  return line;
}

}  // namespace fitmatrix
