// A call with one answer, which holds its part of the memory budget until the
// client has taken that answer. It deletes itself.

#ifndef FITMATRIX_SERVER_GRPC_UNARY_REACTOR_H_
#define FITMATRIX_SERVER_GRPC_UNARY_REACTOR_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "grpcpp/grpcpp.h"
#include "server/core/service.h"
#include "server/grpc/wire.h"

namespace fitmatrix {

class UnaryReactor : public grpc::ServerUnaryReactor {
 public:
  UnaryReactor(Service& service, grpc::ByteBuffer* out)
      : limits_(service.limits()), out_(*out), memory_(&service.memory()) {}

  MemoryLease& memory() { return memory_; }

  // As ParseRequest().
  absl::Status Read(const grpc::ByteBuffer& in, int64_t max_bytes,
                    google::protobuf::Message* request) {
    return ParseRequest(in, max_bytes, limits_, memory_, request);
  }

  // Either ends the call, after which the reactor may be gone at any time.
  void Refuse(const absl::Status& error) { Finish(ToGrpcStatus(error)); }
  template <typename Response>
  void Answer(const absl::StatusOr<Response>& response) {
    if (!response.ok()) return Refuse(response.status());
    const absl::Status serialized = SerializeMessage(*response, &out_);
    memory_.Settle(memory_.bytes() + static_cast<int64_t>(out_.Length()));
    Finish(ToGrpcStatus(serialized));
  }

 private:
  void OnDone() override { delete this; }

  const Limits& limits_;
  grpc::ByteBuffer& out_;
  MemoryLease memory_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_GRPC_UNARY_REACTOR_H_
