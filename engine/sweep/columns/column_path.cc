#include "engine/sweep/columns/column_path.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/near_match.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "engine/sweep/bad_names.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;

void AppendColumnPaths(const google::protobuf::Descriptor& type,
                       const ColumnPath& above,
                       std::vector<ColumnPath>& paths) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->is_repeated()) continue;
    ColumnPath path = above;
    absl::StrAppend(&path.name, above.name.empty() ? "" : ".", field->name());
    path.fields.push_back(field);
    if (field->message_type() == nullptr) {
      paths.push_back(path);
    } else {
      AppendColumnPaths(*field->message_type(), path, paths);
    }
  }
}

std::string NearestColumns(absl::string_view name) {
  constexpr size_t kSuggestedCount = 3;
  const std::string typed =
      absl::AsciiStrToLower(name.substr(0, NearMatch::kMaxPatternBytes));
  const NearMatch match(typed);
  std::vector<std::tuple<int, ptrdiff_t, absl::string_view>> ranked;
  for (const ColumnPath& path : AllColumnPaths()) {
    ranked.emplace_back(match.EditsToOccurIn(path.name),
                        std::abs(std::ssize(path.name) - std::ssize(typed)),
                        path.name);
  }
  std::ranges::sort(ranked);
  ranked.resize(kSuggestedCount);
  return absl::StrJoin(ranked, ", ", [](std::string* out, const auto& each) {
    absl::StrAppend(out, std::get<absl::string_view>(each));
  });
}

absl::Status UnknownColumn(absl::string_view name) {
  if (absl::EndsWith(name, "_version")) {
    return BadField("columns",
                    absl::StrCat(Quoted(name),
                                 " is no column; every response has the "
                                 "versions as fields of its own"));
  }
  const FieldDescriptor* first = v1::Evaluation::descriptor()->FindFieldByName(
      std::string(name.substr(0, name.find('.'))));
  if (first != nullptr && first->is_repeated()) {
    return BadField("columns",
                    absl::StrCat(first->name(),
                                 " has several values for a row; ask for rows "
                                 "to get it"));
  }
  return BadField(
      "columns",
      absl::StrCat(Quoted(name),
                   " is not the path of one value in Evaluation; the nearest "
                   "are ",
                   NearestColumns(name)));
}

}  // namespace

v1::ColumnType ColumnPath::type() const {
  switch (leaf().cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return v1::COLUMN_TYPE_FLOAT32;
    case FieldDescriptor::CPPTYPE_INT32:
    case FieldDescriptor::CPPTYPE_BOOL:
      return v1::COLUMN_TYPE_INT32;
    case FieldDescriptor::CPPTYPE_ENUM:
    case FieldDescriptor::CPPTYPE_STRING:
      return v1::COLUMN_TYPE_DICTIONARY;
    default:
      // A test holds Evaluation to the types above.
      return v1::COLUMN_TYPE_UNSPECIFIED;
  }
}

const google::protobuf::Message& ColumnPath::ParentIn(
    const v1::Evaluation& evaluation) const {
  const google::protobuf::Message* parent = &evaluation;
  for (size_t i = 0; i + 1 < fields.size(); ++i) {
    parent = &parent->GetReflection()->GetMessage(*parent, fields[i]);
  }
  return *parent;
}

const std::vector<ColumnPath>& AllColumnPaths() {
  static const auto* const all = [] {
    auto* paths = new std::vector<ColumnPath>;
    AppendColumnPaths(*v1::Evaluation::descriptor(), {}, *paths);
    return paths;
  }();
  return *all;
}

absl::StatusOr<std::vector<const ColumnPath*>> FindColumnPaths(
    const google::protobuf::RepeatedPtrField<std::string>& names) {
  std::vector<const ColumnPath*> paths;
  BadNames bad;
  for (const std::string& name : names) {
    const auto found =
        std::ranges::find(AllColumnPaths(), name, &ColumnPath::name);
    if (found == AllColumnPaths().end()) {
      bad.Add("columns", name, UnknownColumn(name));
      if (bad.full()) break;
      continue;
    }
    if (absl::c_linear_search(paths, &*found)) {
      return BadField("columns",
                      absl::StrCat(name, " is given twice; leave one out"));
    }
    paths.push_back(&*found);
  }
  RETURN_IF_ERROR(bad.status());
  return paths;
}

}  // namespace fitmatrix
