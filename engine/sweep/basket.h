// Ranks machines for several models at once.
//
// A setup is a machine and a device count. Its members are each model's best
// cell there, which an ordinary sweep finds; it is a row if every model has
// one.

#ifndef FITMATRIX_ENGINE_SWEEP_BASKET_H_
#define FITMATRIX_ENGINE_SWEEP_BASKET_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/query.h"

namespace fitmatrix {

class Basket {
 public:
  // `grid` must outlive it. The result is CANCELLED once `cancelled`, which any
  // thread may call, returns true.
  //
  // REQUIRES: `query` has a basket.
  static absl::StatusOr<Basket> Rank(const Grid& grid, const Query& query,
                                     absl::FunctionRef<bool()> cancelled);

  // All the rows, in order. The index of each is that of its worst member.
  const std::vector<Key>& rows() const { return rows_; }

  // The members of one of those, in the order of the grid's models.
  absl::Span<const Key> MembersOf(const Key& row) const {
    return MembersOn(SetupOf(row));
  }

  // The positions of the models that have no member on any setup.
  std::vector<size_t> AbsentModels() const;

 private:
  explicit Basket(const Grid& grid);

  size_t SetupOf(const Key& key) const {
    return (grid_->MachinePositionOf(key.index) * grid_->device_counts.size()) +
           grid_->CountPositionOf(key.index);
  }
  absl::Span<const Key> MembersOn(size_t setup) const {
    return {&members_[setup * grid_->models.size()], grid_->models.size()};
  }

  // These fill rows_, and thin them, in no order.
  void KeepBestOfEachGroup(const Query& query);
  void KeepFrontier(const Query& query);

  const Grid* grid_;
  std::vector<Key> members_;  // By setup, then by model; kLastKey for none.
  std::vector<Key> rows_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_BASKET_H_
