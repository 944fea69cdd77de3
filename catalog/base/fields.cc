#include "catalog/base/fields.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "catalog/base/enum_word.h"
#include "catalog/base/number.h"
#include "catalog/base/status.h"
#include "catalog/base/typed_value.h"
#include "google/protobuf/util/message_differencer.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;
using ::google::protobuf::Reflection;

absl::StatusOr<std::string> ParseString(absl::string_view text) {
  RETURN_IF_ERROR(CheckUtf8(text));
  return std::string(text);
}

// `item` is an index into a repeated field, or -1. Anything else is 0.
double NumberIn(const Message& message, const FieldDescriptor* field,
                int item) {
  const Reflection& reflection = *message.GetReflection();
  const auto read = [&](auto get, auto get_item) {
    return static_cast<double>(
        item < 0 ? (reflection.*get)(message, field)
                 : (reflection.*get_item)(message, field, item));
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return read(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return read(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return read(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    case FieldDescriptor::CPPTYPE_ENUM:
      return read(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue);
    default:
      return 0;
  }
}

absl::Status CheckEnum(absl::string_view field, int value,
                       const google::protobuf::EnumDescriptor& type) {
  if (type.FindValueByNumber(value) != nullptr) return absl::OkStatus();
  std::vector<std::string> names;
  for (int i = 1; i < type.value_count(); ++i) {
    names.emplace_back(type.value(i)->name());
  }
  return BadField(field, absl::StrCat(value, " is not one of ",
                                      absl::StrJoin(names, ", ")));
}

absl::Status SetPresence(const FieldDescriptor& field, absl::string_view text,
                         Message& message) {
  if (!IsGroupOfFields(field))
    return absl::InvalidArgumentError("it can only be given in JSON");
  ASSIGN_OR_RETURN(const bool on, ParseOnOff(text));
  if (on) {
    message.GetReflection()->MutableMessage(&message, &field);
  } else {
    message.GetReflection()->ClearField(&message, &field);
  }
  return absl::OkStatus();
}

}  // namespace

Unit UnitOfField(const std::string& name) {
  if (name.ends_with("_gib")) return Unit::kGib;
  if (name.ends_with("_gb_per_second")) return Unit::kGbPerSecond;
  if (name.ends_with("_usd") || name.ends_with("_cost")) return Unit::kPrice;
  return name.ends_with("_watts") ? Unit::kWatts : Unit::kNone;
}

absl::Status SetField(const FieldDescriptor& field, absl::string_view text,
                      Message& message) {
  const auto store = [&](auto set, auto add, auto parsed) -> absl::Status {
    if (!parsed.ok()) return parsed.status();
    (message.GetReflection()->*(field.is_repeated() ? add : set))(
        &message, &field, *parsed);
    return absl::OkStatus();
  };
  const int kilo = absl::EndsWith(field.name(), "_tokens") ? kBinary : kDecimal;
  switch (field.type()) {
    case FieldDescriptor::TYPE_INT32:
      return store(&Reflection::SetInt32, &Reflection::AddInt32,
                   ParseSmallCount(text, kilo));
    case FieldDescriptor::TYPE_INT64:
      return store(&Reflection::SetInt64, &Reflection::AddInt64,
                   ParseCount(text, kilo));
    case FieldDescriptor::TYPE_DOUBLE:
      return store(&Reflection::SetDouble, &Reflection::AddDouble,
                   ParseAmount(text, UnitOfField(field.name())));
    case FieldDescriptor::TYPE_BOOL:
      return store(&Reflection::SetBool, &Reflection::AddBool,
                   ParseOnOff(text));
    case FieldDescriptor::TYPE_ENUM:
      return store(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
                   ParseEnumWord(*field.enum_type(), text));
    case FieldDescriptor::TYPE_STRING: {
      // Later releases of protobuf overload both.
      using Writer = void (Reflection::*)(Message*, const FieldDescriptor*,
                                          std::string) const;
      return store(Writer{&Reflection::SetString},
                   Writer{&Reflection::AddString}, ParseString(text));
    }
    default:
      return SetPresence(field, text, message);
  }
}

absl::Status AppendList(const FieldDescriptor& field, absl::string_view text,
                        Message& message) {
  ASSIGN_OR_RETURN(const std::vector<std::string> items, ParseList(text));
  for (const std::string& item : items) {
    RETURN_IF_ERROR(SetField(field, item, message));
  }
  return absl::OkStatus();
}

std::optional<std::string> FieldText(const Message& message,
                                     const FieldDescriptor& field) {
  const Reflection& read = *message.GetReflection();
  if (!read.HasField(message, &field)) return std::nullopt;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return read.GetString(message, &field);
    case FieldDescriptor::CPPTYPE_BOOL:
      return read.GetBool(message, &field) ? "on" : "off";
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return "on";
    case FieldDescriptor::CPPTYPE_ENUM:
      return EnumWord(field.enum_type(), read.GetEnumValue(message, &field));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return absl::StrFormat("%.15g", read.GetDouble(message, &field));
    default:
      return absl::StrCat(static_cast<int64_t>(NumberIn(message, &field, -1)));
  }
}

void SetDefaults(Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const std::string& text = SpecOf(*type.field(i)).default_value();
    // A test holds every declared default to be one that can be read.
    if (!text.empty()) SetField(*type.field(i), text, message).IgnoreError();
  }
}

absl::Status CheckFields(const Message& message, absl::string_view prefix) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const v1::FieldSpec& spec = SpecOf(*field);
    if (IsGroupOfFields(*field)) {
      RETURN_IF_ERROR(
          CheckFields(message.GetReflection()->GetMessage(message, field),
                      absl::StrCat(prefix, field->name(), ".")));
    }
    if (spec.max() == 0 && field->enum_type() == nullptr) continue;
    const std::string name = absl::StrCat(prefix, field->name());
    const bool list = field->is_repeated();
    const int count =
        list ? message.GetReflection()->FieldSize(message, field) : 1;
    for (int item = 0; item < count; ++item) {
      const double value = NumberIn(message, field, list ? item : -1);
      // Protobuf takes -0 for a value, where 0 is unset.
      if (value == 0 && !list && !field->has_presence()) continue;
      RETURN_IF_ERROR(
          field->enum_type() != nullptr
              ? CheckEnum(name, static_cast<int>(value), *field->enum_type())
              : CheckRange(name, value, spec.min(), spec.max()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckRange(absl::string_view field, double value, double min,
                        double max) {
  if (value >= min && value <= max) return absl::OkStatus();
  return BadField(
      field, absl::StrFormat("must be from %.16g to %.16g, not %.16g", min, max,
                             value));
}

std::vector<std::string> DifferingFields(const Message& a, const Message& b) {
  const Reflection& read = *a.GetReflection();
  google::protobuf::util::MessageDifferencer differencer;
  std::vector<std::string> names;
  for (int i = 0; i < a.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = a.GetDescriptor()->field(i);
    const bool in_a = field->is_repeated() || read.HasField(a, field);
    const bool in_b = field->is_repeated() || read.HasField(b, field);
    if (in_a != in_b ||
        (in_a && !differencer.CompareWithFields(a, b, {field}, {field}))) {
      names.emplace_back(field->name());
    }
  }
  return names;
}

}  // namespace fitmatrix
