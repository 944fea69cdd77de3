#include "server/cli/commands/pairings_file.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "catalog/base/csv_records.h"
#include "catalog/base/fields.h"
#include "catalog/base/status.h"
#include "catalog/base/table.h"
#include "server/cli/terminal/json.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;

// The columns of a table, and for each the fields from a request down to its
// own.
struct PairingColumns {
  void Add(std::vector<const FieldDescriptor*> path,
           std::vector<std::string> names, bool required = false) {
    columns.push_back(
        {.names = std::move(names),
         .required = required,
         .text = path.back()->type() == FieldDescriptor::TYPE_STRING});
    paths.push_back(std::move(path));
  }

  std::vector<Column> columns;
  std::vector<std::vector<const FieldDescriptor*>> paths;
};

PairingColumns DescribePairingColumns() {
  const auto own = [](const char* name) {
    return v1::EvaluateRequest::descriptor()->FindFieldByName(name);
  };
  PairingColumns all;
  all.Add({own("model")}, {"model", "model_id", "llm"}, /*required=*/true);
  all.Add({own("hardware")}, {"hardware", "hardware_id", "gpu", "device"},
          /*required=*/true);
  all.Add({own("quant")}, {"quant", "quantization"});
  all.Add({own("workload")}, {"workload"});
  all.Add({own("file_gib")}, {"file_gib"});
  for (int i = 0; i < v1::Options::descriptor()->field_count(); ++i) {
    const FieldDescriptor* field = v1::Options::descriptor()->field(i);
    all.Add({own("options"), field},
            {field->name(), "options." + field->name()});
    if (field->number() == v1::Options::kContextTokensFieldNumber)
      all.columns.back().names.emplace_back("context");
    if (!IsGroupOfFields(*field)) continue;
    for (int j = 0; j < field->message_type()->field_count(); ++j) {
      const FieldDescriptor* part = field->message_type()->field(j);
      const std::string name = absl::StrCat(field->name(), ".", part->name());
      all.Add({own("options"), field, part}, {name, "options." + name});
    }
  }
  return all;
}

absl::Status ReadPairingCell(const Table& table, const Table::Row& row,
                             int column,
                             const std::vector<const FieldDescriptor*>& path,
                             Message* message) {
  const FieldDescriptor& field = *path.back();
  const std::string& text = row.cells[column];
  const bool is_real = field.type() == FieldDescriptor::TYPE_DOUBLE;
  // The table knows how its numbers are written, and what stands for none.
  const absl::StatusOr<std::optional<double>> number = table.Number(
      row, column, is_real ? UnitOfField(field.name()) : Unit::kCount);
  if (number.ok() && !number->has_value()) return absl::OkStatus();
  for (size_t i = 0; i + 1 < path.size(); ++i)
    message = message->GetReflection()->MutableMessage(message, path[i]);
  if (is_real) {
    RETURN_IF_ERROR(number.status());
    message->GetReflection()->SetDouble(message, &field, **number);
    return absl::OkStatus();
  }
  if (number.ok() && field.type() == FieldDescriptor::TYPE_INT32) {
    ASSIGN_OR_RETURN(
        const std::optional<int64_t> count,
        table.Integer(row, column, 0, std::numeric_limits<int32_t>::max()));
    message->GetReflection()->SetInt32(message, &field,
                                       static_cast<int32_t>(count.value_or(0)));
    return absl::OkStatus();
  }
  // Words, and counts such as "32k".
  const absl::Status set = SetField(field, text, *message);
  return set.ok() ? set : table.Error(row, column, set.message());
}

absl::StatusOr<PairingsFile> ParsePairingTable(
    absl::string_view text, const v1::EvaluateRequest& defaults) {
  const PairingColumns known = DescribePairingColumns();
  ASSIGN_OR_RETURN(const Table table, Table::Parse(text, known.columns));
  PairingsFile file = {.note = table.IgnoredColumnsNote().value_or("")};
  for (const Table::Row& row : table.rows()) {
    Pairing pairing = {.line = row.line, .request = defaults};
    for (int column = 0; column < std::ssize(known.paths); ++column) {
      if (row.cells[column].empty()) continue;
      RETURN_IF_ERROR(ReadPairingCell(table, row, column, known.paths[column],
                                      &pairing.request));
    }
    file.pairings.push_back(std::move(pairing));
  }
  return file;
}

// Blank lines, comments, and the fences around what was copied from a page.
bool HoldsNoPairing(absl::string_view line) {
  return line.empty() || absl::StartsWith(line, "#") ||
         absl::StartsWith(line, "//") || absl::StartsWith(line, "```");
}

// A list is JSON too, and is told how to become lines.
bool StartsAsJson(absl::string_view text) {
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripLeadingAsciiWhitespace(
        absl::StripPrefix(absl::StripAsciiWhitespace(line), "["));
    if (!HoldsNoPairing(line)) return absl::StartsWith(line, "{");
  }
  return false;
}

absl::StatusOr<PairingsFile> ParsePairingLines(
    absl::string_view text, const v1::EvaluateRequest& defaults) {
  PairingsFile file;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (HoldsNoPairing(line)) continue;
    if (file.pairings.size() == kMaxTableRows) {
      return BadLine(number, absl::StrCat("the limit is ", kMaxTableRows,
                                          " pairings; split the file"));
    }
    if (!absl::StartsWith(line, "{") || !absl::EndsWith(line, "}")) {
      return BadLine(number,
                     "each line must be one whole JSON object; `jq -c .` puts "
                     "objects on a line each, and `jq -c '.[]'` a list's");
    }
    v1::EvaluateRequest own;
    if (const absl::Status read = FromJson(std::string(line), &own); !read.ok())
      return BadLine(number, read.message());
    file.pairings.push_back({.line = number, .request = defaults});
    v1::EvaluateRequest& request = file.pairings.back().request;
    if (!own.sections().empty()) request.clear_view();  // They take its place.
    request.MergeFrom(own);
  }
  return file;
}

}  // namespace

absl::StatusOr<PairingsFile> ParsePairings(
    absl::string_view text, const v1::EvaluateRequest& defaults) {
  return StartsAsJson(text) ? ParsePairingLines(text, defaults)
                            : ParsePairingTable(text, defaults);
}

}  // namespace fitmatrix
