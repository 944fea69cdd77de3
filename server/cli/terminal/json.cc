#include "server/cli/terminal/json.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"

namespace fitmatrix {

absl::Status WriteJson(const google::protobuf::Message& message,
                       const Output& out) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  std::string json;
  const auto status =
      google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) return absl::InternalError(status.ToString());
  absl::StripTrailingAsciiWhitespace(&json);
  return out.Write(json + "\n");
}

absl::Status FromJson(const std::string& json,
                      google::protobuf::Message* message) {
  const auto status =
      google::protobuf::util::JsonStringToMessage(json, message);
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("bad JSON for ", message->GetDescriptor()->name(), ": ",
                   std::string(status.message())));
}

}  // namespace fitmatrix
