// Reads a stream's columns as a client would, from the API's description alone.

#ifndef FITMATRIX_TESTS_SUPPORT_UNPACKED_COLUMNS_H_
#define FITMATRIX_TESTS_SUPPORT_UNPACKED_COLUMNS_H_

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// A float with all its digits.
inline std::string FloatAsText(float value) {
  return absl::StrFormat("%.9g", value);
}

// What the column `path` should hold for `evaluation`.
inline std::string ValueAsText(const v1::Evaluation& evaluation,
                               const std::string& path) {
  using ::google::protobuf::FieldDescriptor;
  const google::protobuf::Message* message = &evaluation;
  const FieldDescriptor* field = nullptr;
  for (const absl::string_view name : absl::StrSplit(path, '.')) {
    if (field != nullptr)
      message = &message->GetReflection()->GetMessage(*message, field);
    field = message->GetDescriptor()->FindFieldByName(std::string(name));
  }
  const google::protobuf::Reflection& read = *message->GetReflection();
  switch (field->type()) {
    case FieldDescriptor::TYPE_DOUBLE:
      return FloatAsText(static_cast<float>(read.GetDouble(*message, field)));
    case FieldDescriptor::TYPE_INT32:
      return absl::StrCat(read.GetInt32(*message, field));
    case FieldDescriptor::TYPE_BOOL:
      return read.GetBool(*message, field) ? "1" : "0";
    case FieldDescriptor::TYPE_ENUM:
      return read.GetEnum(*message, field)->name();
    default:
      return read.GetString(*message, field);
  }
}

struct UnpackedColumns {
  void Add(const v1::EvaluateMatrixResponse& message) {
    for (const v1::Column& column : message.columns()) {
      std::vector<std::string>& words = dictionaries[column.name()];
      words.insert(words.end(), column.dictionary().begin(),
                   column.dictionary().end());
      std::vector<std::string>& texts = values[column.name()];
      for (size_t at = 0; at < column.values().size(); at += 4) {
        int32_t integer = 0;
        float real = 0;
        std::memcpy(&integer, &column.values()[at], 4);
        std::memcpy(&real, &column.values()[at], 4);
        texts.push_back(
            column.type() == v1::COLUMN_TYPE_DICTIONARY ? words.at(integer)
            : column.type() == v1::COLUMN_TYPE_INT32    ? absl::StrCat(integer)
                                                        : FloatAsText(real));
      }
    }
  }

  // By the column's name.
  std::map<std::string, std::vector<std::string>> values;
  std::map<std::string, std::vector<std::string>> dictionaries;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_UNPACKED_COLUMNS_H_
