// Turns the keys that a sweep kept into packed columns.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_PACKER_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_PACKER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/sweep/columns/column_dictionary.h"
#include "engine/sweep/columns/column_path.h"
#include "engine/sweep/columns/figure_solver.h"
#include "engine/sweep/columns/quick_columns.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/key.h"
#include "fitmatrix/v1/column.pb.h"

namespace fitmatrix {

// Not thread-safe, though it uses the threads of the caller's TBB arena.
class ColumnPacker {
 public:
  using Columns = google::protobuf::RepeatedPtrField<v1::Column>;

  // `grid` must outlive it. REQUIRES: there is at least one path.
  ColumnPacker(const Grid& grid, absl::Span<const ColumnPath* const> paths);

  // Overwrites `columns` with the values of as many of `keys`, from the first,
  // as make one message.
  void Pack(absl::Span<const Key> keys, Columns* columns);

 private:
  struct Source {
    const ColumnPath* path;
    const QuickColumn* quick;  // Null if it takes a whole evaluation.
    ColumnDictionary dictionary;
    // By the number that `quick` gives: its index in the dictionary, once sent.
    std::vector<uint32_t> indices;
  };

  size_t RowsPerMessage() const;
  void PackFromFigures(absl::Span<const Key> keys, Columns& columns);
  void PackFromEvaluations(absl::Span<const Key> keys, Columns& columns);
  // Turns the numbers that a quick source gave into indices.
  void Encode(Source& source, v1::Column& column) const;

  const Grid& grid_;
  std::vector<Source> sources_;
  bool is_quick_ = true;  // Whether every source is.
  size_t rows_per_message_;
  FigureSolver solver_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_PACKER_H_
