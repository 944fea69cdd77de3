// Writes protobuf's JSON mapping on one line, as protobuf's own printer does
// but about ten times as fast, since that goes by way of the binary form. Only
// a map differs: its keys are in order here.

#ifndef FITMATRIX_SERVER_CORE_JSON_WRITER_H_
#define FITMATRIX_SERVER_CORE_JSON_WRITER_H_

#include <string>

#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace fitmatrix {

// REQUIRES: `message` holds none of protobuf's well-known types, which have
// mappings of their own, and its maps' keys are strings.
void AppendJson(const google::protobuf::Message& message, std::string& json);

// Appends `text` in quotes.
void AppendJsonString(absl::string_view text, std::string& json);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_JSON_WRITER_H_
