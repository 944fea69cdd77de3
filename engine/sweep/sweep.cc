// A task takes some groups of lines. For each it finds the best cell (or the
// best in each slot), and offers those to a sink that all tasks share. The
// sink answers with a cutoff, and a line whose best possible key is past the
// cutoff is never solved. Where groups are too few to share out, each is cut
// into slices whose results are merged.

#include "engine/sweep/sweep.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "catalog/base/status.h"
#include "engine/estimate/score.h"
#include "engine/sweep/best_per.h"
#include "engine/sweep/grid_order.h"
#include "engine/sweep/line_scanner.h"
#include "engine/sweep/parallel_for.h"
#include "engine/sweep/pareto.h"
#include "engine/sweep/sweep_cost.h"
#include "engine/sweep/top_k.h"

namespace fitmatrix {
namespace {

constexpr int64_t kEnoughTasks = 128;
constexpr size_t kKeysPerOffer = 512;

// What the tasks of one sweep share.
struct Sweep {
  const Grid& grid;
  const Query& query;
  const LineGroups groups;
  const std::optional<Key> after;
  const absl::FunctionRef<bool()> cancelled;
  KeySink& sink;
  std::vector<QuantDevices> devices;  // By position in the grid's quants.
  std::atomic<bool> stopped = false;
};

// Bulk export picks a group's best by score, but orders rows by index alone.
Key RowKey(const Query& query, const Key& key) {
  return query.rank_by == v1::RANK_BY_NONE ? Key{.index = key.index} : key;
}

class SweepTask {
 public:
  explicit SweepTask(Sweep* sweep)
      : sweep_(*sweep),
        query_(sweep->query),
        in_grid_order_(query_.rank_by == v1::RANK_BY_NONE &&
                       !query_.pareto_only),
        scanner_(sweep->grid, query_),
        cell_(sweep->grid.prototype),
        cutoff_(sweep->sink.Add({})) {}
  ~SweepTask() { Flush(); }

  // Shards take whole groups of lines where there are enough, which divides the
  // work too. Otherwise each solves them all, and takes some devices' rows.
  bool OwnsLinesOf(int64_t group) const {
    return sweep_.groups.group_count() < query_.shard_count ||
           group % query_.shard_count == query_.shard_index;
  }

  // Returns the best key in each slot, among members [first, end) of `group`.
  // kLastKey stands for none that could make the page.
  std::vector<Key>& FindBest(int64_t group, int64_t first, int64_t end) {
    best_.assign(query_.slot_count(), kLastKey);
    for (int64_t member = first; member < end; ++member) {
      const Key bar =
          std::min(ScoredCutoff(), best_.size() > 1 ? kLastKey : best_[0]);
      ScanLine(sweep_.groups.LineOf(group, member), bar,
               [&](int32_t slot, const Key& key) {
                 Key& best = best_[slot];
                 if (key < best) best = key;
               });
    }
    return best_;
  }

  void OfferBest(int64_t group, const std::vector<Key>& best) {
    for (int64_t i = 0; i < std::ssize(best); ++i) {
      if (best[i] != kLastKey) Offer((group * std::ssize(best)) + i, best[i]);
    }
  }

  void OfferGroup(int64_t group) {
    const int64_t members = sweep_.groups.MemberCount(group);
    if (members > 1 || !query_.grouped[v1::AXIS_HARDWARE]) {
      OfferBest(group, FindBest(group, 0, members));
      return;
    }
    // Each cell is a row of its own.
    const GridLine line = sweep_.groups.LineOf(group, 0);
    if (in_grid_order_ && IsOffPage(line)) return;
    const int64_t first_row = group * query_.slot_count();
    ScanLine(line, ScoredCutoff(), [&](int32_t slot, const Key& key) {
      Offer(first_row + slot, key);
    });
  }

 private:
  // The cutoff, as the scanner's keys can be compared with it.
  Key ScoredCutoff() const { return in_grid_order_ ? kLastKey : cutoff_; }

  bool IsOffPage(const GridLine& line) const {
    const Grid& grid = sweep_.grid;
    const uint64_t first = grid.FirstIndex(line);
    const uint64_t last =
        first + ((grid.machines.size() - 1) * grid.hardware_stride());
    return first >= cutoff_.index ||
           (sweep_.after && last <= sweep_.after->index);
  }

  // Reports the line's cells that might beat `bar`.
  template <typename Found>
  void ScanLine(const GridLine& line, const Key& bar, const Found& found) {
    if (sweep_.stopped.load(std::memory_order_relaxed)) return;
    if (!sweep_.grid.Wants(line)) return;
    sweep_.grid.MoveTo(line, &cell_);
    if (query_.rank_by == v1::RANK_BY_SCORE &&
        HighestFirst(ScoreCeiling(sweep_.grid.estimator->catalog(), cell_)) >
            bar.rank()) {
      return;
    }
    scanner_.Scan(line, cell_, sweep_.devices[line.quant], bar.rank(), found);
    if (sweep_.cancelled()) sweep_.stopped = true;
  }

  void Offer(int64_t row, Key key) {
    if (!query_.pareto_only) {
      key = RowKey(query_, key);
      if (sweep_.after && key <= *sweep_.after) return;
    }
    if (key >= cutoff_) return;
    if (sweep_.groups.group_count() < query_.shard_count &&
        row % query_.shard_count != query_.shard_index) {
      return;
    }
    found_.push_back(key);
    if (found_.size() == kKeysPerOffer) Flush();
  }

  void Flush() {
    cutoff_ = sweep_.sink.Add(found_);
    found_.clear();
  }

  Sweep& sweep_;
  const Query& query_;
  const bool in_grid_order_;
  LineScanner scanner_;
  Cell cell_;
  Key cutoff_;
  std::vector<Key> best_;
  std::vector<Key> found_;
};

void SweepWholeGroups(Sweep* sweep) {
  const int64_t groups = sweep->groups.group_count();
  const int64_t per_task = std::max<int64_t>(
      1, LinesPerTask(sweep->grid) * groups / sweep->groups.line_count());
  ParallelFor((groups + per_task - 1) / per_task, [&](int64_t index) {
    if (sweep->stopped) return;
    SweepTask task(sweep);
    const int64_t end = std::min(groups, (index + 1) * per_task);
    for (int64_t group = index * per_task; group < end; ++group) {
      if (task.OwnsLinesOf(group)) task.OfferGroup(group);
    }
  });
}

void SweepSlicedGroups(Sweep* sweep, int64_t slices) {
  const int64_t groups = sweep->groups.group_count();
  std::mutex mutex;
  std::vector<std::vector<Key>> merged(groups);  // Guarded by `mutex`.
  ParallelFor(groups * slices, [&](int64_t index) {
    const int64_t group = index / slices;
    const int64_t slice = index % slices;
    const int64_t members = sweep->groups.MemberCount(group);
    SweepTask task(sweep);
    if (!task.OwnsLinesOf(group)) return;
    const std::vector<Key>& best = task.FindBest(
        group, members * slice / slices, members * (slice + 1) / slices);
    const std::scoped_lock lock(mutex);
    merged[group].resize(best.size(), kLastKey);
    for (size_t i = 0; i < best.size(); ++i) {
      merged[group][i] = std::min(merged[group][i], best[i]);
    }
  });
  SweepTask task(sweep);
  for (int64_t group = 0; group < groups; ++group) {
    task.OfferBest(group, merged[group]);
  }
}

void RunSweep(Sweep* sweep) {
  const Grid& grid = sweep->grid;
  const int64_t groups = sweep->groups.group_count();
  if (sweep->groups.line_count() == 0) return;
  const int64_t members = sweep->groups.line_count() / groups;
  sweep->devices.resize(grid.quants.size());
  ParallelFor(std::ssize(grid.quants), [&](int64_t i) {
    sweep->devices[i] = QuantDevices(grid, sweep->query, grid.quants[i]);
  });
  const int64_t slices = std::min(members, kEnoughTasks / groups);
  if (slices > 1) {
    SweepSlicedGroups(sweep, slices);
  } else {
    SweepWholeGroups(sweep);
  }
}

absl::Status SweepInto(KeySink& sink, const Grid& grid, const Query& query,
                       std::optional<Key> after,
                       absl::FunctionRef<bool()> cancelled) {
  Sweep sweep = {.grid = grid,
                 .query = query,
                 .groups = LineGroups(grid, query),
                 .after = after,
                 .cancelled = cancelled,
                 .sink = sink};
  if (!cancelled()) RunSweep(&sweep);
  return sweep.stopped || cancelled() ? absl::CancelledError("cancelled")
                                      : absl::OkStatus();
}

class KeyCounter final : public KeySink {
 public:
  Key Add(absl::Span<const Key> keys) override {
    count_ += std::ssize(keys);
    return kLastKey;
  }
  std::vector<Key> Take() override { return {}; }

  int64_t count() const { return count_; }

 private:
  std::atomic<int64_t> count_ = 0;
};

}  // namespace

absl::StatusOr<int64_t> CountRows(const Grid& grid, const Query& query,
                                  absl::FunctionRef<bool()> cancelled) {
  if (query.pareto_only) {
    const std::unique_ptr<KeySink> frontier = KeepParetoFrontier(grid, query);
    RETURN_IF_ERROR(SweepInto(*frontier, grid, query, {}, cancelled));
    return std::ssize(frontier->Take());
  }
  KeyCounter counter;
  RETURN_IF_ERROR(SweepInto(counter, grid, query, {}, cancelled));
  return counter.count();
}

absl::StatusOr<std::vector<Key>> SweepPage(
    const Grid& grid, const Query& query, std::optional<Key> after,
    size_t count, absl::FunctionRef<bool()> cancelled) {
  const std::unique_ptr<KeySink> sink =
      query.pareto_only ? KeepParetoFrontier(grid, query)
      : query.rank_by == v1::RANK_BY_NONE
          ? KeepFirstInGridOrder(grid.cell_count(), count)
          : KeepTopK(count);
  RETURN_IF_ERROR(SweepInto(*sink, grid, query, after, cancelled));
  std::vector<Key> keys = sink->Take();
  if (query.pareto_only) {
    // A frontier depends on the rows before the page too, so it is paged last.
    for (Key& key : keys) key = RowKey(query, key);
    std::erase_if(keys, [&](const Key& key) { return after && key <= *after; });
  }
  ParallelSort(&keys);
  keys.resize(std::min(keys.size(), count));
  return keys;
}

}  // namespace fitmatrix
