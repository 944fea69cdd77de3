// The order of one matrix's rows, whatever its query, and what a stream says
// about that order: a basket's members, and the summary's counts and notes.

#ifndef FITMATRIX_ENGINE_SWEEP_RANKING_H_
#define FITMATRIX_ENGINE_SWEEP_RANKING_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/sweep/basket.h"
#include "engine/sweep/census.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "engine/sweep/query.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// Its const methods are thread-safe.
class Ranking {
 public:
  // Both must outlive it.
  Ranking(const Grid& grid, const Query& query) : grid_(grid), query_(query) {}

  // As SweepPage(). A key's index is that of its row's `evaluation`. The first
  // call also ranks any basket, and takes any counts that `explain` asks for.
  absl::StatusOr<std::vector<Key>> Page(std::optional<Key> after, size_t count,
                                        absl::FunctionRef<bool()> cancelled);

  // Whether the summary needs a call to Page(), if only for no keys.
  bool awaits_counts() const { return query_.explain && !census_.has_value(); }

  // Overwrites the members of `row`, whose key came from Page().
  void WriteMembers(const Key& key, v1::Row* row) const;

  // Adds the counts and the notes. REQUIRES: !awaits_counts().
  void WriteSummary(v1::MatrixSummary* summary) const;

 private:
  absl::Status Count(absl::FunctionRef<bool()> cancelled);

  const Grid& grid_;
  const Query& query_;
  std::optional<Basket> basket_;
  std::optional<Census> census_;
  int64_t matched_count_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_RANKING_H_
