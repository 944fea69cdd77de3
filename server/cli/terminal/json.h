// Messages in protobuf's JSON mapping, as grpcurl and the HTTP port give them.

#ifndef FITMATRIX_SERVER_CLI_TERMINAL_JSON_H_
#define FITMATRIX_SERVER_CLI_TERMINAL_JSON_H_

#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

// Writes it indented, with its control characters escaped.
absl::Status WriteJson(const google::protobuf::Message& message,
                       const Output& out);

absl::Status FromJson(const std::string& json,
                      google::protobuf::Message* message);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_TERMINAL_JSON_H_
