// Turns the keys that a sweep kept into whole rows.

#ifndef FITMATRIX_ENGINE_SWEEP_ROW_BUILDER_H_
#define FITMATRIX_ENGINE_SWEEP_ROW_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "absl/types/span.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/ranking.h"
#include "engine/sweep/row_advisor.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Not thread-safe, though it uses the threads of the caller's TBB arena.
class RowBuilder {
 public:
  // `grid` and `ranking` are those of `request`, and must outlive it.
  RowBuilder(const Grid& grid, const Ranking& ranking,
             const v1::EvaluateMatrixRequest& request);

  // Overwrites `rows` with those of as many of `keys`, from the first, as make
  // one message.
  void Build(absl::Span<const Key> keys, int64_t first_rank,
             google::protobuf::RepeatedPtrField<v1::Row>* rows);

 private:
  // Returns the row's size, or 0 if it is too small to be worth measuring.
  size_t WriteRow(const Key& key, v1::Row* row);

  const Grid& grid_;
  const Ranking& ranking_;
  const bool sharded_;
  const bool for_display_;
  std::mutex advisor_mutex_;
  std::optional<RowAdvisor> advisor_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_ROW_BUILDER_H_
