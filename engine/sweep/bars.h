// What a cell must beat to change the answer, given the cells found so far.
// Within a group bars only tighten, so one that is out of date skips less but
// is still sound.

#ifndef FITMATRIX_ENGINE_SWEEP_BARS_H_
#define FITMATRIX_ENGINE_SWEEP_BARS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

struct Bars {
  // Forgets the bars of one group, and keeps only `own_cutoff`.
  void Loosen(const Key& own_cutoff) {
    cutoff = own_cutoff;
    by_machine.clear();
    loosest = kLastKey.order;
    ++loosening_count;
  }

  Key cutoff = kLastKey;  // No key from this on matters.

  // By position of the machine: the last order that matters there, under
  // Query::BarRanking(). Empty if the cutoff is all that is known.
  std::vector<uint64_t> by_machine;
  uint64_t loosest = kLastKey.order;  // The greatest of those.
  int64_t version = 0;                // Rises whenever they are set.
  int64_t loosening_count = 0;
};

// Sets bars from the best key so far in each slot of a group.
class BarSetter {
 public:
  // `query` must outlive it. Only the first `row_limit` rows matter.
  BarSetter(const Grid& grid, const Query& query, size_t row_limit);

  // `best` is by slot, and `count` is the group's position on the axis of
  // device counts. The cutoff may only fall.
  void Set(const std::vector<Key>& best, size_t count, Bars& bars) const;

 private:
  // A slot's price, or the least price of a machine.
  struct Rung {
    double price;
    bool is_machine;  // It then comes after the slots of that price.
    int32_t index;

    friend auto operator<=>(const Rung&, const Rung&) = default;
  };

  static std::vector<Rung> RungsAt(const Grid& grid, const Query& query,
                                   size_t count);
  void SetForFrontier(const std::vector<Key>& best, size_t count,
                      Bars& bars) const;

  const Query& query_;
  const size_t row_limit_;
  // For a frontier: by position of the device count, the cheapest first.
  std::vector<std::vector<Rung>> ladders_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_BARS_H_
