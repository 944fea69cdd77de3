// Picks the vectors of a line that are worth solving: those with a cell whose
// best case passes the filter and clears the bars. It first tries each vector's
// envelope, which rules out most of them at a sixteenth of the cost.

#ifndef FITMATRIX_ENGINE_SWEEP_LINE_SCREEN_H_
#define FITMATRIX_ENGINE_SWEEP_LINE_SCREEN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "engine/sweep/bars.h"
#include "engine/sweep/best_ranks.h"
#include "engine/sweep/cell_rank.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/machine_table.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// Those of a MachineGroup's machines, and of its envelopes.
struct GroupBars {
  std::vector<BarVector> machines;
  std::vector<BarVector> envelopes;
};

// One thread's scratch space. Every call must have the same Bars object.
class LineScreen {
 public:
  // All must outlive it.
  LineScreen(const Grid& grid, const Query& query, const MachineTable& table);

  // Turns to `line`, whose cell is `cell`. Returns false if none of it matters.
  bool Start(const GridLine& line, const Cell& cell, const Bars& bars);

  // Whether any of the line might matter on `block`, which need not be laid
  // out.
  bool Wants(size_t block) const {
    return !screens_blocks_ ||
           (open_blocks_[block / kSimdWidth] >> (block % kSimdWidth) & 1) != 0;
  }

  // Returns, in order, the vectors to solve of `group`, the `g`th of `layout`.
  // They last until the next call.
  absl::Span<const uint32_t> Pick(size_t layout, size_t g,
                                  const MachineGroup& group, RankingTerms terms,
                                  const Bars& bars);

  // Says that Pick() gave nothing for the whole line.
  void NoteNothingPicked() { closed_ = current_; }

 private:
  // A line, under a ranking by speed. Its best speeds depend on the workload
  // only through the prompt, so one that is skipped speaks for its neighbours.
  struct SpeedLine {
    bool IsNoFasterThan(const SpeedLine& other) const {
      return line.model == other.line.model && line.quant == other.line.quant &&
             line.count == other.line.count &&
             loosening_count == other.loosening_count &&
             line.workload > other.line.workload &&
             prompt_tokens >= other.prompt_tokens;
    }

    GridLine line;
    int32_t prompt_tokens = 0;
    int64_t loosening_count = 0;  // Of the bars.
  };

  struct LaneBars {
    int64_t version = -1;
    std::vector<GroupBars> by_group;
  };

  // The last order that matters anywhere on the line.
  uint64_t LastOrder(const Bars& bars) const;
  bool WantsUnsupported(const Bars& bars) const;
  const LaneBars& LaneBarsOf(size_t layout, const Bars& bars);

  const Grid& grid_;
  const Query& query_;
  const MachineTable& table_;
  // Whether SpeedLine says all that the ranking and the filter look at.
  const bool by_speed_alone_;
  std::optional<SpeedLine> current_;
  std::optional<SpeedLine> closed_;
  uint64_t first_index_ = 0;
  bool screens_ =
      false;  // Otherwise every cell matters, and bound_ is not set.
  bool screens_blocks_ = false;
  LineBound bound_ = {};
  std::vector<uint32_t> open_blocks_;   // A bit for each, kSimdWidth to a word.
  std::vector<uint32_t> every_vector_;  // 0, 1, 2...
  std::vector<uint32_t> lanes_;
  std::vector<LaneBars> lane_bars_;  // By layout.
  std::vector<uint32_t> picked_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_LINE_SCREEN_H_
