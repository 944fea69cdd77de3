// Reads and writes the packed values of a v1::Column.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_VALUES_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_VALUES_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

inline constexpr size_t kColumnValueBytes = 4;
static_assert(std::endian::native == std::endian::little,
              "a column's values are copied as they lie in memory");

inline size_t ValueCountOf(const v1::Column& column) {
  return column.values().size() / kColumnValueBytes;
}

// `Value` is float, int32_t, or uint32_t for an index into the dictionary.
template <typename Value>
Value ValueAt(const v1::Column& column, size_t row) {
  static_assert(sizeof(Value) == kColumnValueBytes);
  Value value;
  std::memcpy(&value, &column.values()[row * kColumnValueBytes], sizeof value);
  return value;
}

// `values` are the bytes of a column that has room for `row`.
template <typename Value>
void SetValueAt(size_t row, Value value, char* values) {
  static_assert(sizeof(Value) == kColumnValueBytes);
  std::memcpy(values + (row * kColumnValueBytes), &value, sizeof value);
}

// The rows that `message` carries, whole or as columns.
inline int64_t RowCountOf(const v1::EvaluateMatrixResponse& message) {
  return message.columns().empty()
             ? message.rows_size()
             : static_cast<int64_t>(ValueCountOf(message.columns(0)));
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_VALUES_H_
