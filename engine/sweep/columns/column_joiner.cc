#include "engine/sweep/columns/column_joiner.h"

#include <cstddef>
#include <cstdint>

#include "engine/sweep/columns/column_values.h"

namespace fitmatrix {

void ColumnJoiner::Renumber(v1::EvaluateMatrixResponse* message) {
  starts_.resize(message->columns_size());
  sizes_.resize(message->columns_size());
  for (int i = 0; i < message->columns_size(); ++i) {
    v1::Column& column = *message->mutable_columns(i);
    sizes_[i] += column.dictionary_size();
    if (starts_[i] == 0) continue;
    char* const values = column.mutable_values()->data();
    for (size_t row = 0; row < ValueCountOf(column); ++row) {
      SetValueAt(row, starts_[i] + ValueAt<uint32_t>(column, row), values);
    }
  }
}

}  // namespace fitmatrix
