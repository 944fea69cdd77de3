// Divides a grid's lines by best_per, so that each group's best cell can be
// found on its own, with no table that grows with the grid.

#ifndef FITMATRIX_ENGINE_SWEEP_BEST_PER_H_
#define FITMATRIX_ENGINE_SWEEP_BEST_PER_H_

#include <array>
#include <cstdint>
#include <vector>

#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

// A group is a position on each grouped axis but hardware, which lies along a
// line. Its members are the positions on the other axes. Models and quants that
// the filter drops are in no line.
class LineGroups {
 public:
  LineGroups(const Grid& grid, const Query& query);

  int64_t group_count() const {
    return std::ssize(model_sets_) * groups_per_set_;
  }
  int64_t MemberCount(int64_t group) const {
    return std::ssize(model_sets_[group / groups_per_set_]) *
           members_per_model_;
  }
  // Over all the groups.
  int64_t line_count() const { return line_count_; }

  // Under a ranking the likeliest models come first, so that the cutoff
  // tightens early.
  GridLine LineOf(int64_t group, int64_t member) const;

 private:
  struct Dimension {
    uint32_t GridLine::* position;
    uint32_t size;
    bool grouped;
  };

  // Those that share a group: one model, a family, or all of them.
  std::vector<std::vector<uint32_t>> model_sets_;
  std::vector<uint32_t> quants_;
  std::array<Dimension, 3> dimensions_;  // The fastest-changing first.
  int64_t groups_per_set_ = 1;
  int64_t members_per_model_ = 1;
  int64_t line_count_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_BEST_PER_H_
