#include "engine/sweep/columns/column_packer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "catalog/base/units.h"
#include "engine/answer/runtime_choice.h"
#include "engine/sweep/columns/column_values.h"
#include "engine/sweep/parallel_fill.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;

// Each is a few milliseconds of work.
constexpr size_t kMostQuickRows = 1 << 17;
constexpr size_t kMostEvaluatedRows = 1 << 12;
constexpr size_t kMostScalarRows = 1 << 10;
constexpr size_t kEvaluationsPerTask = 128;

// With kMostMessageBytes of names, it is within the 4 MiB that clients accept.
constexpr size_t kMostValueBytes = 5 * kMostMessageBytes / 2;

constexpr uint32_t kNotSent = ~uint32_t{0};

// The most that one row's names add to the dictionaries, or 0 if all the grid's
// names together are small.
size_t NameBytesPerRow(const Grid& grid) {
  size_t total = 0;
  size_t longest_model = 0;
  size_t longest_machine = 0;
  for (const PreparedModel* model : grid.models) {
    total += model->entry->id().size();
    longest_model = std::max(longest_model, model->entry->id().size());
  }
  for (const PreparedMachine* machine : grid.machines) {
    const size_t bytes = machine->id().size() + machine->name().size() +
                         machine->largest->entry->id().size();
    total += bytes;
    longest_machine = std::max(longest_machine, bytes);
  }
  return total < kMostMessageBytes ? 0 : longest_model + longest_machine;
}

// Leaves a model that `keys` would cut short to the next message, unless that
// is most of them. In grid order each part would solve all the model's lines.
absl::Span<const Key> WholeModels(const Grid& grid, absl::Span<const Key> keys,
                                  size_t most) {
  if (keys.size() <= most) return keys;
  const uint64_t model_cells = grid.machines.size() * grid.hardware_stride();
  const uint64_t first = keys[most].index / model_cells * model_cells;
  size_t count = most;
  while (count > 0 && keys[count - 1].index - first < model_cells) --count;
  return keys.first(count > most / 2 ? count : most);
}

// Puts a number in `values`, or else sets `text`.
void ReadColumnValue(const ColumnPath& path, const v1::Evaluation& evaluation,
                     size_t row, char* values,
                     std::vector<std::string>& texts) {
  const google::protobuf::Message& parent = path.ParentIn(evaluation);
  const google::protobuf::Reflection& read = *parent.GetReflection();
  const FieldDescriptor* field = &path.leaf();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return SetValueAt(row, Narrow(read.GetDouble(parent, field)), values);
    case FieldDescriptor::CPPTYPE_INT32:
      return SetValueAt(row, read.GetInt32(parent, field), values);
    case FieldDescriptor::CPPTYPE_BOOL:
      return SetValueAt(row, read.GetBool(parent, field) ? 1 : 0, values);
    case FieldDescriptor::CPPTYPE_ENUM:
      texts[row] = read.GetEnum(parent, field)->name();
      return;
    default:
      texts[row] = read.GetString(parent, field);
  }
}

}  // namespace

ColumnPacker::ColumnPacker(const Grid& grid,
                           absl::Span<const ColumnPath* const> paths)
    : grid_(grid), solver_(grid) {
  for (const ColumnPath* path : paths) {
    sources_.push_back(
        {.path = path,
         .quick = FindQuickColumn(path->name, grid.prototype.options)});
    is_quick_ &= sources_.back().quick != nullptr;
  }
  rows_per_message_ = RowsPerMessage();
}

size_t ColumnPacker::RowsPerMessage() const {
  const size_t most = NeedsScalarSolve(grid_.prototype.options)
                          ? kMostScalarRows
                      : is_quick_ ? kMostQuickRows
                                  : kMostEvaluatedRows;
  const size_t row_bytes =
      (kColumnValueBytes * sources_.size()) + NameBytesPerRow(grid_);
  return std::clamp<size_t>(kMostValueBytes / row_bytes, 1, most);
}

void ColumnPacker::Pack(absl::Span<const Key> keys, Columns* columns) {
  keys = WholeModels(grid_, keys, rows_per_message_);
  columns->Clear();
  for (const Source& source : sources_) {
    v1::Column& column = *columns->Add();
    column.set_name(source.path->name);
    column.set_type(source.path->type());
    column.mutable_values()->resize(keys.size() * kColumnValueBytes);
  }
  if (is_quick_) {
    PackFromFigures(keys, *columns);
  } else {
    PackFromEvaluations(keys, *columns);
  }
}

void ColumnPacker::PackFromFigures(absl::Span<const Key> keys,
                                   Columns& columns) {
  const std::vector<GridPosition> positions = PositionsOf(grid_, keys);
  const std::vector<Figures> figures = solver_.Solve(positions);
  ParallelFor(std::ssize(sources_), [&](int64_t i) {
    Source& source = sources_[i];
    v1::Column& column = columns[static_cast<int>(i)];
    source.quick->fill({grid_, positions, figures},
                       column.mutable_values()->data());
    if (column.type() == v1::COLUMN_TYPE_DICTIONARY) Encode(source, column);
  });
}

void ColumnPacker::Encode(Source& source, v1::Column& column) const {
  const auto* enum_type = source.path->leaf().enum_type();
  char* const values = column.mutable_values()->data();
  const size_t count = ValueCountOf(column);
  for (size_t row = 0; row < count; ++row) {
    const auto number = ValueAt<uint32_t>(column, row);
    if (number >= source.indices.size())
      source.indices.resize(number + 1, kNotSent);
    uint32_t& index = source.indices[number];
    if (index == kNotSent) {
      index = source.dictionary.IndexOf(
          enum_type != nullptr
              ? enum_type->FindValueByNumber(static_cast<int>(number))->name()
              : source.quick->text(grid_, number),
          &column);
    }
    SetValueAt(row, index, values);
  }
}

void ColumnPacker::PackFromEvaluations(absl::Span<const Key> keys,
                                       Columns& columns) {
  // By column. Strings wait in `texts`, to be numbered in the order of the
  // rows.
  std::vector<char*> values;
  std::vector<std::vector<std::string>> texts;
  for (v1::Column& column : columns) {
    values.push_back(column.mutable_values()->data());
    texts.emplace_back(column.type() == v1::COLUMN_TYPE_DICTIONARY ? keys.size()
                                                                   : 0);
  }
  const size_t task_count =
      (keys.size() + kEvaluationsPerTask - 1) / kEvaluationsPerTask;
  ParallelFor(static_cast<int64_t>(task_count), [&](int64_t task) {
    Cell cell = grid_.prototype;
    v1::Evaluation evaluation;
    const size_t first = task * kEvaluationsPerTask;
    const size_t end = std::min(keys.size(), first + kEvaluationsPerTask);
    for (size_t row = first; row < end; ++row) {
      grid_.MoveTo(keys[row].index, &cell);
      grid_.estimator->Evaluate(cell, &evaluation);
      for (size_t i = 0; i < sources_.size(); ++i) {
        ReadColumnValue(*sources_[i].path, evaluation, row, values[i],
                        texts[i]);
      }
    }
  });
  ParallelFor(std::ssize(sources_), [&](int64_t i) {
    v1::Column* column = &columns[static_cast<int>(i)];
    for (size_t row = 0; row < texts[i].size(); ++row) {
      SetValueAt(row, sources_[i].dictionary.IndexOf(texts[i][row], column),
                 values[i]);
    }
  });
}

}  // namespace fitmatrix
