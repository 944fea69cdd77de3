// The fields of v1::Evaluation that can be columns.

#ifndef FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_PATH_H_
#define FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_PATH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "fitmatrix/v1/column.pb.h"
#include "fitmatrix/v1/evaluation.pb.h"
#include "google/protobuf/descriptor.h"

namespace fitmatrix {

// The way from an Evaluation down to one number, switch, enum or string.
struct ColumnPath {
  const google::protobuf::FieldDescriptor& leaf() const {
    return *fields.back();
  }
  v1::ColumnType type() const;

  // The message that has leaf(). One that is unset reads as all zeros.
  const google::protobuf::Message& ParentIn(
      const v1::Evaluation& evaluation) const;

  std::string name;  // Such as "speed.ttft_ms".
  std::vector<const google::protobuf::FieldDescriptor*> fields;
};

// Every one, in the order of the fields.
const std::vector<ColumnPath>& AllColumnPaths();

// Looks `names` up in AllColumnPaths(). One that is unknown or repeated is
// INVALID_ARGUMENT, with the nearest.
absl::StatusOr<std::vector<const ColumnPath*>> FindColumnPaths(
    const google::protobuf::RepeatedPtrField<std::string>& names);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_COLUMNS_COLUMN_PATH_H_
