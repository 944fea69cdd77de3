// Joins the columns of a stream that was resumed, each part of which numbers
// its dictionaries from 0, into those of one stream.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_JOINER_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_JOINER_H_

#include <cstdint>
#include <vector>

#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

class ColumnJoiner {
 public:
  // Call it before the first message of each part.
  void StartPart() { starts_ = sizes_; }

  // Points the indices in `message` past the entries of the earlier parts.
  void Renumber(v1::EvaluateMatrixResponse* message);

 private:
  // By column: the entries of the earlier parts, and of them all.
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> sizes_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_JOINER_H_
