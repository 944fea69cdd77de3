#include "engine/sweep/line_screen.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "engine/estimate/score.h"
#include "engine/request/token_counts.h"

namespace fitmatrix {
namespace {

constexpr float kHighestScore = 100;

}  // namespace

LineScreen::LineScreen(const Grid& grid, const Query& query,
                       const MachineTable& table)
    : grid_(grid),
      query_(query),
      table_(table),
      by_speed_alone_(!BoundsScoreClosely(query.BarRanking()) &&
                      query.figures.min_score == 0 &&
                      query.usable_rates.front() == 0),
      open_blocks_(VectorsFor(table.block_count())),
      every_vector_(std::max(VectorsFor(table.largest_block_size()),
                             open_blocks_.size())),
      lanes_(every_vector_.size()) {
  std::iota(every_vector_.begin(), every_vector_.end(), 0);
}

uint64_t LineScreen::LastOrder(const Bars& bars) const {
  // A tie goes to the lower index.
  const bool loses_ties =
      first_index_ >= bars.cutoff.index && bars.cutoff.order > 0;
  return std::min({bars.cutoff.order - (loses_ties ? 1 : 0), bars.loosest,
                   LastOrderOf(kUnsupportedRank)});
}

bool LineScreen::WantsUnsupported(const Bars& bars) const {
  return query_.figures.KeepsFailure(v1::FIT_UNSUPPORTED) &&
         OrderOf(kUnsupportedRank, 0) <= LastOrder(bars);
}

bool LineScreen::Start(const GridLine& line, const Cell& cell,
                       const Bars& bars) {
  first_index_ = grid_.FirstIndex(line);
  screens_blocks_ = false;
  current_.reset();
  screens_ = bars.cutoff != kLastKey || !bars.by_machine.empty() ||
             !query_.filter_fields.empty() || query_.has_best_per;
  if (!screens_) return true;
  if (std::isinf(cell.model->quants[cell.quant].least_loaded_gib)) {
    screens_ = false;
    return WantsUnsupported(bars);
  }
  const PreparedCatalog& catalog = grid_.estimator->catalog();
  if (by_speed_alone_) {
    current_ = {
        .line = line,
        .prompt_tokens =
            ResolveTokenCounts(cell.options,
                               catalog.contents().workloads(cell.workload),
                               cell.model->entry->max_context_tokens())
                .prompt,
        .loosening_count = bars.loosening_count};
    if (closed_.has_value() && current_->IsNoFasterThan(*closed_)) return false;
  }
  const float most_score =
      by_speed_alone_ ? kHighestScore : ScoreCeiling(catalog, cell);
  const v1::RankBy rank_by = query_.BarRanking();
  uint32_t best_rank = 0;
  if (rank_by == v1::RANK_BY_SCORE) best_rank = HighestFirst(most_score);
  if (rank_by == v1::RANK_BY_PRICE) best_rank = table_.lowest_price_rank();
  if (most_score < query_.figures.min_score ||
      OrderOf(best_rank, most_score) > LastOrder(bars)) {
    return false;
  }
  bound_.work = DescribeLeastWork(catalog, cell);
  bound_.multiple = table_.MultipleAt(line.count);
  bound_.most_score = most_score;
  if (BoundsScoreClosely(rank_by))
    bound_.score = DescribeBestScoreInputs(catalog, cell);
  screens_blocks_ = table_.block_count() > 1;
  if (screens_blocks_) {
    FindLanesThatMayClear(bound_,
                          {.rank_by = rank_by,
                           .filter = query_.FilterFor(line),
                           .device_count = 1,
                           .priced_count = 1},
                          LastOrder(bars), table_.block_envelopes(), nullptr,
                          {every_vector_.data(), open_blocks_.size()},
                          open_blocks_.data());
  }
  return true;
}

absl::Span<const uint32_t> LineScreen::Pick(size_t layout, size_t g,
                                            const MachineGroup& group,
                                            RankingTerms terms,
                                            const Bars& bars) {
  if (!screens_ || !group.has_runtime()) {
    if (screens_ && !WantsUnsupported(bars)) return {};
    return {every_vector_.data(), group.vector_count()};
  }
  terms.rank_by = query_.BarRanking();
  const GroupBars* own =
      bars.by_machine.empty() ? nullptr : &LaneBarsOf(layout, bars).by_group[g];
  picked_.clear();
  if (group.vector_count() == 1) {
    picked_.push_back(0);
  } else {
    const size_t envelope_count = group.envelopes.prices.size();
    FindLanesThatMayClear(bound_, terms, LastOrder(bars), group.envelopes,
                          own != nullptr ? own->envelopes.data() : nullptr,
                          {every_vector_.data(), envelope_count},
                          lanes_.data());
    for (size_t e = 0; e < envelope_count; ++e) {
      for (uint32_t open = lanes_[e]; open != 0; open &= open - 1)
        picked_.push_back(static_cast<uint32_t>(e * kSimdWidth) +
                          std::countr_zero(open));
    }
  }
  if (picked_.empty()) return {};
  FindLanesThatMayClear(bound_, terms, LastOrder(bars), group,
                        own != nullptr ? own->machines.data() : nullptr,
                        picked_, lanes_.data());
  size_t count = 0;
  for (size_t k = 0; k < picked_.size(); ++k) {
    if (lanes_[k] != 0) picked_[count++] = picked_[k];
  }
  return {picked_.data(), count};
}

const LineScreen::LaneBars& LineScreen::LaneBarsOf(size_t layout,
                                                   const Bars& bars) {
  lane_bars_.resize(table_.layout_count());
  LaneBars& lanes = lane_bars_[layout];
  if (lanes.version == bars.version) return lanes;
  lanes.version = bars.version;
  const std::vector<MachineGroup>& groups = table_.GroupsOf(layout);
  lanes.by_group.resize(groups.size());
  for (size_t g = 0; g < groups.size(); ++g) {
    const absl::Span<const int32_t> positions = groups[g].positions;
    GroupBars& own = lanes.by_group[g];
    own.machines.resize(groups[g].vector_count());
    own.envelopes.resize(VectorsFor(own.machines.size()));
    for (size_t v = 0; v < own.machines.size(); ++v) {
      uint64_t loosest = 0;
      size_t lane = 0;
      for (const int32_t position :
           positions.subspan(v * kSimdWidth, kSimdWidth)) {
        own.machines[v].Set(lane++, bars.by_machine[position]);
        if (query_.max_device_counts[position] > 0)
          loosest = std::max(loosest, bars.by_machine[position]);
      }
      own.envelopes[v / kSimdWidth].Set(v % kSimdWidth, loosest);
    }
  }
  return lanes;
}

}  // namespace fitmatrix
