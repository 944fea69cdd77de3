#include "server/core/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;
using ::google::protobuf::Reflection;

constexpr int kNotInList = -1;

// As printf's %g, with the digits that the type always keeps if those read back
// the same, or else with all that it can need.
template <typename Real>
void AppendJsonReal(Real value, std::string& json) {
  if (!std::isfinite(value)) {
    json += std::isnan(value) ? R"("NaN")"
            : value > 0       ? R"("Infinity")"
                              : R"("-Infinity")";
    return;
  }
  using Limits = std::numeric_limits<Real>;
  std::array<char, 32> text;
  char* const first = text.data();
  char* const last = first + text.size();
  char* end =
      std::to_chars(first, last, value, std::chars_format::scientific).ptr;
  const auto fewest_digits =
      std::count_if(first, std::find(first, end, 'e'),
                    [](char c) { return c >= '0' && c <= '9'; });
  end = std::to_chars(first, last, value, std::chars_format::general,
                      fewest_digits <= Limits::digits10 ? Limits::digits10
                                                        : Limits::max_digits10)
            .ptr;
  json.append(first, end);
}

void AppendJsonEnum(const FieldDescriptor& field, int number,
                    std::string& json) {
  if (const auto* known = field.enum_type()->FindValueByNumber(number)) {
    absl::StrAppend(&json, "\"", known->name(), "\"");
  } else {
    absl::StrAppend(&json, number);
  }
}

// `item` is an index into a repeated field, or kNotInList.
void AppendJsonValue(const Message& message, const Reflection& read,
                     const FieldDescriptor* field, int item,
                     std::string& json) {
  const auto value = [&](auto get, auto get_item) {
    return item == kNotInList ? (read.*get)(message, field)
                              : (read.*get_item)(message, field, item);
  };
  using R = Reflection;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return absl::StrAppend(&json, value(&R::GetInt32, &R::GetRepeatedInt32));
    case FieldDescriptor::CPPTYPE_UINT32:
      return absl::StrAppend(&json,
                             value(&R::GetUInt32, &R::GetRepeatedUInt32));
    case FieldDescriptor::CPPTYPE_INT64:
      return absl::StrAppend(&json, "\"",
                             value(&R::GetInt64, &R::GetRepeatedInt64), "\"");
    case FieldDescriptor::CPPTYPE_UINT64:
      return absl::StrAppend(&json, "\"",
                             value(&R::GetUInt64, &R::GetRepeatedUInt64), "\"");
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendJsonReal(value(&R::GetDouble, &R::GetRepeatedDouble), json);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return AppendJsonReal(value(&R::GetFloat, &R::GetRepeatedFloat), json);
    case FieldDescriptor::CPPTYPE_BOOL:
      json += value(&R::GetBool, &R::GetRepeatedBool) ? "true" : "false";
      return;
    case FieldDescriptor::CPPTYPE_ENUM:
      return AppendJsonEnum(
          *field, value(&R::GetEnumValue, &R::GetRepeatedEnumValue), json);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendJson(item == kNotInList
                            ? read.GetMessage(message, field)
                            : read.GetRepeatedMessage(message, field, item),
                        json);
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string scratch;
      const std::string& text =
          item == kNotInList
              ? read.GetStringReference(message, field, &scratch)
              : read.GetRepeatedStringReference(message, field, item, &scratch);
      if (field->type() == FieldDescriptor::TYPE_STRING)
        return AppendJsonString(text, json);
      return absl::StrAppend(&json, "\"", absl::Base64Escape(text), "\"");
    }
  }
}

// Each item is followed by a comma, the last of which gives way to `closing`.
void CloseJson(char closing, std::string& json) {
  if (json.back() == ',') json.pop_back();
  json += closing;
}

void AppendJsonMap(const Message& message, const Reflection& read,
                   const FieldDescriptor* field, std::string& json) {
  const google::protobuf::Descriptor& type = *field->message_type();
  std::map<std::string, const Message*> entries;
  for (int i = 0; i < read.FieldSize(message, field); ++i) {
    const Message& entry = read.GetRepeatedMessage(message, field, i);
    entries[entry.GetReflection()->GetString(entry, type.map_key())] = &entry;
  }
  json += '{';
  for (const auto& [key, entry] : entries) {
    AppendJsonString(key, json);
    json += ':';
    AppendJsonValue(*entry, *entry->GetReflection(), type.map_value(),
                    kNotInList, json);
    json += ',';
  }
  CloseJson('}', json);
}

}  // namespace

void AppendJson(const Message& message, std::string& json) {
  const Reflection& read = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  read.ListFields(message, &fields);
  json += '{';
  for (const FieldDescriptor* field : fields) {
    json += '"';
    json += field->json_name();
    json += "\":";
    if (!field->is_repeated()) {
      AppendJsonValue(message, read, field, kNotInList, json);
    } else if (field->is_map()) {
      AppendJsonMap(message, read, field, json);
    } else {
      json += '[';
      for (int i = 0; i < read.FieldSize(message, field); ++i) {
        AppendJsonValue(message, read, field, i, json);
        json += ',';
      }
      CloseJson(']', json);
    }
    json += ',';
  }
  CloseJson('}', json);
}

void AppendJsonString(absl::string_view text, std::string& json) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' &&
           c != '>';
  };
  if (std::ranges::all_of(text, is_plain)) {
    json += '"';
    json.append(text.data(), text.size());
    json += '"';
    return;
  }
  // Few strings get here, so the library can decide what to escape.
  google::protobuf::StringValue wrapped;
  wrapped.set_value(text.data(), text.size());
  std::string quoted;
  const bool is_text =
      google::protobuf::util::MessageToJsonString(wrapped, &quoted).ok();
  json += is_text ? quoted : R"("")";
}

}  // namespace fitmatrix
