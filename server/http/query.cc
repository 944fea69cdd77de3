#include "server/http/query.h"

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "catalog/base/fields.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace fitmatrix {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The fields from a request down to one that holds a plain value.
using QueryPath = std::vector<const FieldDescriptor*>;

// Returns nothing if `name` is no such path.
QueryPath FindQueryPath(const Descriptor* type, absl::string_view name) {
  QueryPath path;
  for (const absl::string_view part : absl::StrSplit(name, '.')) {
    if (type == nullptr) return {};
    const FieldDescriptor* field = type->FindFieldByName(std::string(part));
    if (field == nullptr) {
      field = type->FindFieldByCamelcaseName(std::string(part));
    }
    if (field == nullptr) return {};
    type = field->message_type();
    if (type != nullptr && field->is_repeated()) return {};
    path.push_back(field);
  }
  // A message of one field stands for that field, as in basket=mean.
  if (type != nullptr && type->field_count() == 1 &&
      type->field(0)->message_type() == nullptr) {
    path.push_back(type->field(0));
    return path;
  }
  return type == nullptr || IsGroupOfFields(*path.back()) ? path : QueryPath();
}

absl::StatusOr<QueryPath> ResolveParameter(const Descriptor* type,
                                           absl::string_view name) {
  for (const absl::string_view prefix :
       {"", "options.", "filter.", "buyer.", "options.traffic."}) {
    QueryPath path = FindQueryPath(type, absl::StrCat(prefix, name));
    if (!path.empty()) return path;
  }
  std::vector<std::string> names;
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    if (field->message_type() == nullptr) {
      names.emplace_back(field->name());
    } else if (!field->is_repeated()) {
      names.push_back(absl::StrCat(field->name(), ".*"));
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(name), " is not a parameter of this route; it takes ",
                   absl::StrJoin(names, ", ")));
}

absl::Status StoreParameter(const FieldDescriptor& field,
                            absl::string_view text, Message& message) {
  if (field.type() == FieldDescriptor::TYPE_STRING &&
      field.name() != "columns") {
    // An old page may send Windows-1252. A comma may be part of a name.
    ASSIGN_OR_RETURN(const std::string decoded, DecodeText(text));
    return SetField(field, decoded, message);
  }
  if (field.is_repeated()) return AppendList(field, text, message);
  // Programs write queries, and to them 1.599 dollars can only be that, where a
  // person might have meant thousands.
  if (double plain = 0; field.type() == FieldDescriptor::TYPE_DOUBLE &&
                        absl::SimpleAtod(text, &plain)) {
    message.GetReflection()->SetDouble(&message, &field, plain);
    return absl::OkStatus();
  }
  return SetField(field, text, message);
}

// Whether setting `field` would clear another member of its oneof.
bool DisplacesSibling(const Message& message, const FieldDescriptor* field) {
  if (field->containing_oneof() == nullptr) return false;
  const FieldDescriptor* present =
      message.GetReflection()->GetOneofFieldDescriptor(
          message, field->containing_oneof());
  return present != nullptr && present != field;
}

absl::Status SetParameter(const QueryPath& path, absl::string_view text,
                          Message* message) {
  for (const FieldDescriptor* field : path) {
    if (DisplacesSibling(*message, field)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "give only one field of ", field->containing_oneof()->name()));
    }
    if (field != path.back()) {
      message = message->GetReflection()->MutableMessage(message, field);
    }
  }
  return StoreParameter(*path.back(), text, *message);
}

}  // namespace

absl::Status ParseQuery(const QueryParameters& query, Message& message) {
  std::set<QueryPath> seen;
  for (const auto& [name, text] : query) {
    ASSIGN_OR_RETURN(const QueryPath path,
                     ResolveParameter(message.GetDescriptor(), name));
    if (text.empty()) continue;
    const absl::Status status =
        seen.insert(path).second || path.back()->is_repeated()
            ? SetParameter(path, text, &message)
            : absl::InvalidArgumentError("it takes one value, not several");
    if (!status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, ": ", status.message()));
    }
  }
  return absl::OkStatus();
}

}  // namespace fitmatrix
