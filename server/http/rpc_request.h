// Reads an RPC's request from the query of a GET or the JSON body of a POST.

#ifndef FITMATRIX_SERVER_HTTP_RPC_REQUEST_H_
#define FITMATRIX_SERVER_HTTP_RPC_REQUEST_H_

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/core/limits.h"
#include "server/core/memory_budget.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// `memory` is made to cover each step first, and is left covering `message`.
absl::Status ReadRpcRequest(const HttpRequest& request, const Limits& limits,
                            MemoryLease& memory,
                            google::protobuf::Message& message);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_RPC_REQUEST_H_
