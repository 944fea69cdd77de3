// A task takes some groups of lines. For each it finds the best cell (or the
// best in each slot), and offers those to a sink that all tasks share. The
// sink answers with a cutoff. With the slots' best cells it sets the bars, and
// a cell whose best case cannot clear those is never solved. Where groups are
// too few to share out, each is cut into slices, which start from what the
// earlier ones found.

#include "engine/sweep/sweep.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "catalog/base/status.h"
#include "engine/sweep/bars.h"
#include "engine/sweep/best_per.h"
#include "engine/sweep/grid_order.h"
#include "engine/sweep/line_scanner.h"
#include "engine/sweep/machine_table.h"
#include "engine/sweep/parallel_for.h"
#include "engine/sweep/pareto.h"
#include "engine/sweep/sweep_cost.h"
#include "engine/sweep/top_k.h"

namespace fitmatrix {
namespace {

constexpr int64_t kEnoughTasks = 128;
// Most tasks skip all their lines, and then cost little but their start.
constexpr int64_t kMostTasks = 512;
constexpr size_t kKeysPerOffer = 512;
constexpr size_t kEveryRow = std::numeric_limits<size_t>::max();
// Setting the machines' bars takes about as long as solving one whole line.
constexpr size_t kLinesPerBarSetting = 4;

// The rows that a sweep is for.
struct Window {
  std::optional<Key> after;
  size_t count = kEveryRow;
  Key end = kLastKey;  // No row from this on is wanted.
  size_t block_count =
      std::numeric_limits<size_t>::max();  // Of machines, from the first.
};

// What the tasks of one sweep share.
struct Sweep {
  const Grid& grid;
  const Query& query;
  const MachineTable& table;
  const LineGroups groups;
  const BarSetter bar_setter;
  const Window window;
  const absl::FunctionRef<bool()> cancelled;
  KeySink& sink;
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
        scanner_(sweep->grid, query_, sweep->table, bars_) {
    Flush();
  }
  ~SweepTask() { Flush(); }

  // Shards take whole groups of lines where there are enough, which divides the
  // work too. Otherwise each solves them all, and takes some devices' rows.
  bool OwnsLinesOf(int64_t group) const {
    return sweep_.groups.group_count() < query_.shard_count ||
           group % query_.shard_count == query_.shard_index;
  }

  // Improves `best`, a key for each slot of `group`, by its members [first,
  // end). kLastKey stands for none that could make the page.
  void FindBest(int64_t group, int64_t first, int64_t end,
                std::vector<Key>& best) {
    const size_t most_unbarred =
        kLinesPerBarSetting * VectorsFor(sweep_.grid.machines.size());
    size_t unbarred_count = most_unbarred;  // Vectors, since the bars were set.
    for (int64_t member = first; member < end; ++member) {
      const GridLine line = sweep_.groups.LineOf(group, member);
      if (best.size() == 1 && !query_.IsPlainFrontier()) {
        bars_.cutoff = std::min(bars_.cutoff, best[0]);
      } else if (unbarred_count >= most_unbarred) {
        sweep_.bar_setter.Set(best, line.count, bars_);
        unbarred_count = 0;
      }
      unbarred_count += ScanLine(line, [&](int32_t slot, const Key& key) {
        if (key < best[slot]) best[slot] = key;
      });
    }
    bars_.Loosen(ScoredCutoff());
  }

  void OfferBest(int64_t group, const std::vector<Key>& best) {
    for (int64_t i = 0; i < std::ssize(best); ++i) {
      if (best[i] != kLastKey) Offer((group * std::ssize(best)) + i, best[i]);
    }
  }

  void OfferGroup(int64_t group) {
    const int64_t members = sweep_.groups.MemberCount(group);
    if (members > 1 || !query_.grouped[v1::AXIS_HARDWARE]) {
      best_.assign(query_.slot_count(), kLastKey);
      FindBest(group, 0, members, best_);
      OfferBest(group, best_);
      return;
    }
    // Each cell is a row of its own.
    const GridLine line = sweep_.groups.LineOf(group, 0);
    if (in_grid_order_ && IsOffPage(line)) return;
    const int64_t first_row = group * query_.slot_count();
    ScanLine(line, [&](int32_t slot, const Key& key) {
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
           (sweep_.window.after && last <= sweep_.window.after->index);
  }

  // As LineScanner::Scan().
  template <typename Found>
  size_t ScanLine(const GridLine& line, const Found& found) {
    if (sweep_.stopped.load(std::memory_order_relaxed)) return 0;
    if (!sweep_.grid.Wants(line)) return 0;
    const size_t solved_count = scanner_.Scan(
        line, std::min(sweep_.table.block_count(), sweep_.window.block_count),
        found);
    // A poll may read the clock, which takes longer than skipping a line.
    constexpr int kSkipsPerPoll = 64;
    if (solved_count > 0 || ++skip_count_ % kSkipsPerPoll == 0) {
      if (sweep_.cancelled()) sweep_.stopped = true;
    }
    return solved_count;
  }

  void Offer(int64_t row, Key key) {
    if (!query_.pareto_only) {
      key = RowKey(query_, key);
      if (sweep_.window.after && key <= *sweep_.window.after) return;
    }
    if (key >= cutoff_) return;
    if (sweep_.groups.group_count() < query_.shard_count &&
        row % query_.shard_count != query_.shard_index) {
      return;
    }
    found_.push_back(key);
    if (found_.size() == kKeysPerOffer || found_.size() > sweep_.window.count)
      Flush();
  }

  void Flush() {
    cutoff_ = std::min(sweep_.sink.Add(found_), sweep_.window.end);
    bars_.cutoff = std::min(bars_.cutoff, ScoredCutoff());
    found_.clear();
  }

  Sweep& sweep_;
  const Query& query_;
  const bool in_grid_order_;
  Bars bars_;
  LineScanner scanner_;
  Key cutoff_;  // Of rows.
  int64_t skip_count_ = 0;
  std::vector<Key> best_;
  std::vector<Key> found_;
};

void SweepWholeGroups(Sweep* sweep) {
  const int64_t groups = sweep->groups.group_count();
  const int64_t per_task = std::max<int64_t>(
      {1, groups / kMostTasks,
       LinesPerTask(sweep->grid) * groups / sweep->groups.line_count()});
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
  std::mutex mutex;  // Guards `merged`.
  std::vector<std::vector<Key>> merged(
      groups, std::vector<Key>(sweep->query.slot_count(), kLastKey));
  ParallelFor(groups * slices, [&](int64_t index) {
    const int64_t group = index / slices;
    const int64_t slice = index % slices;
    const int64_t members = sweep->groups.MemberCount(group);
    SweepTask task(sweep);
    if (!task.OwnsLinesOf(group)) return;
    std::unique_lock lock(mutex);
    std::vector<Key> best = merged[group];
    lock.unlock();
    task.FindBest(group, members * slice / slices,
                  members * (slice + 1) / slices, best);
    lock.lock();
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
  const int64_t groups = sweep->groups.group_count();
  if (sweep->groups.line_count() == 0) return;
  const int64_t members = sweep->groups.line_count() / groups;
  const int64_t slices = std::min(members, kEnoughTasks / groups);
  if (slices > 1) {
    SweepSlicedGroups(sweep, slices);
  } else {
    SweepWholeGroups(sweep);
  }
}

absl::Status SweepInto(KeySink& sink, const Grid& grid, const Query& query,
                       const MachineTable& table, const Window& window,
                       absl::FunctionRef<bool()> cancelled) {
  // A slot's row may yet move to an earlier page, or be another shard's.
  const bool slots_are_rows = !window.after && query.shard_count == 1 &&
                              !query.pareto_only &&
                              query.rank_by != v1::RANK_BY_NONE;
  Sweep sweep = {.grid = grid,
                 .query = query,
                 .table = table,
                 .groups = LineGroups(grid, query),
                 .bar_setter = BarSetter(
                     grid, query, slots_are_rows ? window.count : kEveryRow),
                 .window = window,
                 .cancelled = cancelled,
                 .sink = sink};
  if (!cancelled()) RunSweep(&sweep);
  return sweep.stopped || cancelled() ? absl::CancelledError("cancelled")
                                      : absl::OkStatus();
}

absl::StatusOr<std::vector<Key>> FindKeys(const Grid& grid, const Query& query,
                                          const MachineTable& table,
                                          const Window& window,
                                          absl::FunctionRef<bool()> cancelled) {
  const std::optional<Key>& after = window.after;
  const size_t count = window.count;
  const std::unique_ptr<KeySink> sink =
      query.pareto_only ? KeepParetoFrontier(grid, query)
      : query.rank_by == v1::RANK_BY_NONE
          ? KeepFirstInGridOrder(grid.cell_count(), count)
          : KeepTopK(count);
  RETURN_IF_ERROR(SweepInto(*sink, grid, query, table, window, cancelled));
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
  const MachineTable table(grid, query, MachineTable::Skipping::kFew);
  if (query.pareto_only) {
    const std::unique_ptr<KeySink> frontier = KeepParetoFrontier(grid, query);
    RETURN_IF_ERROR(SweepInto(*frontier, grid, query, table, {}, cancelled));
    return std::ssize(frontier->Take());
  }
  KeyCounter counter;
  RETURN_IF_ERROR(SweepInto(counter, grid, query, table, {}, cancelled));
  return counter.count();
}

absl::StatusOr<std::vector<Key>> SweepPage(
    const Grid& grid, const Query& query, std::optional<Key> after,
    size_t count, absl::FunctionRef<bool()> cancelled) {
  const MachineTable table(grid, query,
                           query.rank_by == v1::RANK_BY_NONE
                               ? MachineTable::Skipping::kFew
                               : MachineTable::Skipping::kMost);
  Window window = {.after = after, .count = count};
  // The best machines alone usually give a cutoff that rules most others out,
  // before they have been laid out. More machines can only improve a group's
  // row.
  if (table.block_count() > 1 && !after.has_value() && !query.pareto_only &&
      static_cast<int64_t>(count * table.block_count()) <
          query.MaxRowCount(grid)) {
    ASSIGN_OR_RETURN(
        const std::vector<Key> trial,
        FindKeys(grid, query, table, {.count = count + 1, .block_count = 1},
                 cancelled));
    if (trial.size() > count) window.end = trial.back();
  }
  return FindKeys(grid, query, table, window, cancelled);
}

}  // namespace fitmatrix
