// Reads, checks and compares the fields of any request by reflection, so that a
// field is declared once: in its proto, with its v1::FieldSpec.

#ifndef FITMATRIX_CATALOG_BASE_FIELDS_H_
#define FITMATRIX_CATALOG_BASE_FIELDS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "catalog/base/number.h"
#include "fitmatrix/v1/field_spec.pb.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace fitmatrix {

// Empty if the field declares none.
inline const v1::FieldSpec& SpecOf(
    const google::protobuf::FieldDescriptor& field) {
  return field.options().GetExtension(v1::spec);
}

// Whether `field` is a message whose fields count as its parent's own, under
// dotted names. Declaring a spec makes it so.
inline bool IsGroupOfFields(const google::protobuf::FieldDescriptor& field) {
  return field.message_type() != nullptr && !field.is_repeated() &&
         field.options().HasExtension(v1::spec);
}

// What a field's numbers measure, by the end of its name.
Unit UnitOfField(const std::string& name);

// Sets `field` from `text` as people type it, or appends to a repeated one:
// "64k", "32GB", "$1,599", "off", "scale-out". The error is INVALID_ARGUMENT
// and does not name the field. A group of fields takes "on", which makes it
// present, or "off", which clears it.
absl::Status SetField(const google::protobuf::FieldDescriptor& field,
                      absl::string_view text,
                      google::protobuf::Message& message);

// Appends to a repeated `field` each item of a list with commas.
absl::Status AppendList(const google::protobuf::FieldDescriptor& field,
                        absl::string_view text,
                        google::protobuf::Message& message);

// Returns the value of `field` as SetField() reads it, or nothing if it is
// unset.
//
// REQUIRES: it is not repeated.
std::optional<std::string> FieldText(
    const google::protobuf::Message& message,
    const google::protobuf::FieldDescriptor& field);

// Sets each field of `message` that declares a default to it.
void SetDefaults(google::protobuf::Message& message);

// Refuses a number outside its field's range and an unknown enum value, naming
// the field after `prefix`. Of nested messages it looks only into groups of
// fields.
absl::Status CheckFields(const google::protobuf::Message& message,
                         absl::string_view prefix = "");

// Returns INVALID_ARGUMENT, naming `field`, unless min <= value <= max.
absl::Status CheckRange(absl::string_view field, double value, double min,
                        double max);

// Returns the names of the fields in which two messages of one type differ.
std::vector<std::string> DifferingFields(const google::protobuf::Message& a,
                                         const google::protobuf::Message& b);

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_BASE_FIELDS_H_
