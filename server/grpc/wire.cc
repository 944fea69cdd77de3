#include "server/grpc/wire.h"

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/status.h"
#include "engine/sweep/engine_version.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "server/core/parsed_size.h"

namespace fitmatrix {
namespace {

using MessageTraits = grpc::SerializationTraits<google::protobuf::Message>;

// Percent-encoding can triple it.
constexpr size_t kMaxGrpcMessageBytes = 2000;
// gRPC's own state.
constexpr int64_t kBytesPerGrpcCall = 16 << 10;

}  // namespace

Caller CallerOf(const grpc::CallbackServerContext& context) {
  Caller caller{.transport = Transport::kGrpc, .peer = context.peer()};
  // No deadline is the end of time, which would overflow the other clock.
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::years(100)) caller.deadline = caller.start + left;
  return caller;
}

void AddVersionMetadata(const std::string& catalog_version,
                        grpc::CallbackServerContext& context) {
  context.AddInitialMetadata(kCatalogVersionHeader, catalog_version);
  context.AddInitialMetadata(kEngineVersionHeader, EngineVersion());
}

grpc::Status ToGrpcStatus(const absl::Status& status) {
  const auto code = static_cast<grpc::StatusCode>(status.code());
  const absl::string_view message = status.message();
  if (message.size() <= kMaxGrpcMessageBytes) {
    return {code, std::string(message)};
  }
  size_t end = kMaxGrpcMessageBytes;
  while (end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Inside UTF-8.
  return {code, absl::StrCat(message.substr(0, end), "...")};
}

absl::Status ParseRequest(const grpc::ByteBuffer& bytes, int64_t max_bytes,
                          const Limits& limits, MemoryLease& memory,
                          google::protobuf::Message* request) {
  if (std::cmp_greater(bytes.Length(), max_bytes)) {
    return absl::ResourceExhaustedError(
        absl::StrCat("max_request_bytes: the request has ", bytes.Length(),
                     " bytes, and may have ", max_bytes, "; split it"));
  }
  grpc::ByteBuffer consumed = bytes;  // Shares the bytes.
  {
    grpc::ProtoBufferReader reader(&consumed);
    ASSIGN_OR_RETURN(const int64_t parsed_bytes,
                     ParsedSize(*request->GetDescriptor(), reader,
                                limits.max_parse_growth_bytes()));
    // gRPC keeps the bytes until the call ends.
    RETURN_IF_ERROR(memory.Resize(kBytesPerGrpcCall +
                                  static_cast<int64_t>(bytes.Length()) +
                                  parsed_bytes));
  }
  if (!MessageTraits::Deserialize(&consumed, request).ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request is not a well-formed ",
                     request->GetTypeName(), " with its text in UTF-8"));
  }
  return absl::OkStatus();
}

absl::Status SerializeMessage(const google::protobuf::Message& message,
                              grpc::ByteBuffer* bytes) {
  bytes->Clear();
  bool is_owned = false;
  const grpc::Status status =
      MessageTraits::Serialize(message, bytes, &is_owned);
  return status.ok() ? absl::OkStatus()
                     : absl::InternalError(status.error_message());
}

}  // namespace fitmatrix
