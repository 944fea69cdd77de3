// What a matrix request wants of its grid: which cells, and in what order.

#ifndef FITMATRIX_ENGINE_SWEEP_QUERY_H_
#define FITMATRIX_ENGINE_SWEEP_QUERY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/sweep/cost_table.h"
#include "engine/sweep/entry_filter.h"
#include "engine/sweep/figure_filter.h"
#include "engine/sweep/grid.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

struct Query {
  // A row holds an answer for each of a basket's models, and a stream a key for
  // each of them on each machine and device count.
  static constexpr int64_t kMaxBasketModels = 32;
  static constexpr int64_t kMaxBasketMembers = 1 << 19;

  // `grid` is that of `request`. The error names the field.
  static absl::StatusOr<Query> Create(const Grid& grid,
                                      const v1::EvaluateMatrixRequest& request);

  // The most rows that it can yield from `grid`, with no limit.
  int64_t MaxRowCount(const Grid& grid) const;

  // Returns the query whose rows are the members of this one's basket: each
  // model's best cell that runs, on each machine and device count.
  Query ForBasketMembers(const Grid& grid) const;

  // The conditions on the figures of `line`'s cells.
  FigureFilter FilterFor(const GridLine& line) const {
    FigureFilter filter = figures;
    filter.usable_tokens_per_second = usable_rates[line.workload];
    return filter;
  }

  // Whether each cell that passes the filter is a row.
  bool KeepsEveryCell() const;

  // Whether it is the price frontier of all the cells that pass the filter.
  bool IsPlainFrontier() const { return pareto_only && !has_best_per; }

  // The ranking in whose orders a cell is compared with those found so far. On
  // a frontier by price, a cell competes with cheaper ones, by score.
  v1::RankBy BarRanking() const {
    return rank_by == v1::RANK_BY_NONE ||
                   (rank_by == v1::RANK_BY_PRICE && IsPlainFrontier())
               ? v1::RANK_BY_SCORE
               : rank_by;
  }

  v1::RankBy rank_by = v1::RANK_BY_SCORE;
  // By v1::Axis: whether each of its values has its own best cell. Without
  // best_per all are set, and every cell is the best of its group.
  std::array<bool, v1::Axis_ARRAYSIZE> grouped = {};
  bool has_best_per = false;
  bool pareto_only = false;
  std::optional<v1::Combine> basket;
  bool explain = false;
  int32_t shard_index = 0;
  int32_t shard_count = 1;

  std::vector<absl::string_view> filter_fields;  // Those that are set.
  FigureFilter figures;                          // See FilterFor().
  // By position of the workload. They are 0 without exclude_too_slow.
  std::vector<float> usable_rates;
  bool published_only = false;
  EntryFilter entries;
  // What `entries` come to, by position in the grid.
  std::vector<bool> kept_models;
  std::vector<bool> kept_quants;
  // By position: the most devices that the filter allows each machine, perhaps
  // 0. A price limit is in it, unless the cost depends on the run.
  std::vector<int32_t> max_device_counts;
  double max_price = 0;  // 0: there is no limit.
  CostTable costs;

  // A long axis of machines is swept in blocks of this size. Smaller ones are
  // skipped more often, but each works out a model's terms again.
  size_t block_machine_count = 256;

  // The machines along a line compete for rows in slots, each of which keeps
  // its best. A price frontier keeps the best of each kind of host apart too.
  std::vector<int32_t> machine_slots;  // By position.
  int32_t machine_slot_count = 1;
  int32_t slots_per_machine = 1;
  int64_t slot_count() const {
    return int64_t{machine_slot_count} * slots_per_machine;
  }
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_QUERY_H_
