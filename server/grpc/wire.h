// Conversions between gRPC's types and the service's.

#ifndef FITMATRIX_SERVER_GRPC_WIRE_H_
#define FITMATRIX_SERVER_GRPC_WIRE_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/grpcpp.h"
#include "server/core/call.h"
#include "server/core/limits.h"
#include "server/core/memory_budget.h"

namespace fitmatrix {

Caller CallerOf(const grpc::CallbackServerContext& context);

// Only for a call that is answered: headers before an error would keep clients
// and proxies from trying another replica.
void AddVersionMetadata(const std::string& catalog_version,
                        grpc::CallbackServerContext& context);

// Cuts a long message short, as clients drop a status past 8 kB of metadata.
grpc::Status ToGrpcStatus(const absl::Status& status);

// Parses `bytes` once `memory` has been made to cover them and the result. More
// than `max_bytes`, or than the budget has room for, is RESOURCE_EXHAUSTED. A
// malformed message, or one that would grow too much, is INVALID_ARGUMENT.
absl::Status ParseRequest(const grpc::ByteBuffer& bytes, int64_t max_bytes,
                          const Limits& limits, MemoryLease& memory,
                          google::protobuf::Message* request);

// Overwrites `bytes`.
absl::Status SerializeMessage(const google::protobuf::Message& message,
                              grpc::ByteBuffer* bytes);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_GRPC_WIRE_H_
