// Packed columns as CSV, or as a flat JSON object on each line.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/enum_word.h"
#include "catalog/base/status.h"
#include "engine/sweep/columns/column_path.h"
#include "engine/sweep/columns/column_values.h"
#include "server/cli/export/csv_line.h"
#include "server/cli/export/parallel_lines.h"
#include "server/cli/export/row_writer.h"
#include "server/core/json_writer.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;

constexpr int kNotInMessage = -1;

// One of the columns that the user named.
struct NamedColumn {
  std::string name;
  std::string before;         // What comes before each of its values.
  int index = kNotInMessage;  // Among a message's columns.
  // Null for one that only the server, of a later release, knows.
  const FieldDescriptor* field = nullptr;
  std::vector<std::string> entries;  // Its dictionary, ready to write.
};

class ColumnWriter : public RowWriter {
 public:
  ColumnWriter(const RowShape& shape, bool as_json)
      : shape_(shape),
        as_json_(as_json),
        needs_header_(!as_json && shape.starts_file()) {
    int next_index = 0;
    for (const std::string& name : shape.columns) {
      NamedColumn column = {.name = name,
                            .before = columns_.empty() ? "" : ","};
      if (as_json) {
        if (columns_.empty()) column.before = "{";
        AppendJsonString(name, column.before);
        column.before += ':';
      }
      if (!IsVersionColumn(name)) column.index = next_index++;
      const auto path =
          std::ranges::find(AllColumnPaths(), name, &ColumnPath::name);
      if (path != AllColumnPaths().end()) column.field = &path->leaf();
      columns_.push_back(std::move(column));
    }
  }

  absl::Status Add(const v1::EvaluateMatrixResponse& message,
                   std::string& text) override {
    RETURN_IF_ERROR(ReadDictionaries(message));
    if (std::exchange(needs_header_, false))
      absl::StrAppend(&text, absl::StrJoin(shape_.columns, ","), "\n");
    AppendLinesInParallel(RowCountOf(message), text,
                          [&](int row, std::string& to) {
                            for (const NamedColumn& column : columns_) {
                              to += column.before;
                              AppendValue(message, column, row, to);
                            }
                            to += as_json_ ? "}\n" : "\n";
                          });
    return absl::OkStatus();
  }

 private:
  // Enums are spelled as in whole rows of the same format.
  std::string Spelled(const NamedColumn& column,
                      const std::string& text) const {
    if (as_json_) {
      std::string quoted;
      AppendJsonString(text, quoted);
      return quoted;
    }
    const auto* type =
        column.field != nullptr ? column.field->enum_type() : nullptr;
    const auto* value = type != nullptr ? type->FindValueByName(text) : nullptr;
    return value != nullptr ? EnumWord(type, value->number())
                            : CsvTextCell(text);
  }

  absl::Status ReadDictionaries(const v1::EvaluateMatrixResponse& message) {
    if (message.columns_size() != shape_.request.columns_size()) {
      return absl::UnimplementedError(
          "--columns: the server is too old to send them; leave it out");
    }
    for (NamedColumn& column : columns_) {
      if (column.index == kNotInMessage) {
        column.entries = {Spelled(column, column.name == "catalog_version"
                                              ? message.catalog_version()
                                              : message.engine_version())};
        continue;
      }
      const v1::Column& sent = message.columns(column.index);
      for (const std::string& entry : sent.dictionary())
        column.entries.push_back(Spelled(column, entry));
      bool is_whole = std::cmp_equal(ValueCountOf(sent), RowCountOf(message));
      if (sent.type() == v1::COLUMN_TYPE_DICTIONARY) {
        for (size_t row = 0; row < ValueCountOf(sent); ++row)
          is_whole &= ValueAt<uint32_t>(sent, row) < column.entries.size();
      }
      if (!is_whole)
        return absl::DataLossError("the server's " + column.name +
                                   " is damaged");
    }
    return absl::OkStatus();
  }

  static void AppendValue(const v1::EvaluateMatrixResponse& message,
                          const NamedColumn& column, size_t row,
                          std::string& text) {
    if (column.index == kNotInMessage) {
      text += column.entries.front();
      return;
    }
    const v1::Column& sent = message.columns(column.index);
    if (sent.type() == v1::COLUMN_TYPE_DICTIONARY) {
      text += column.entries[ValueAt<uint32_t>(sent, row)];
    } else if (sent.type() == v1::COLUMN_TYPE_FLOAT32) {
      AppendFigure(ValueAt<float>(sent, row), text);
    } else if (column.field != nullptr &&
               column.field->type() == FieldDescriptor::TYPE_BOOL) {
      text += ValueAt<int32_t>(sent, row) != 0 ? "true" : "false";
    } else {
      absl::StrAppend(&text, ValueAt<int32_t>(sent, row));
    }
  }

  RowShape shape_;
  bool as_json_;
  bool needs_header_;
  std::vector<NamedColumn> columns_;
};

}  // namespace

bool IsVersionColumn(absl::string_view name) {
  return name == "catalog_version" || name == "engine_version";
}

std::unique_ptr<RowWriter> NewColumnWriter(const RowShape& shape,
                                           bool as_json) {
  return std::make_unique<ColumnWriter>(shape, as_json);
}

}  // namespace fitmatrix
