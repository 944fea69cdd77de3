// A call with one answer, which holds its part of the memory budget until the
// client has taken that answer. It deletes itself.

#ifndef FITMATRIX_SERVER_GRPC_UNARY_REACTOR_H_
#define FITMATRIX_SERVER_GRPC_UNARY_REACTOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "grpcpp/alarm.h"
#include "grpcpp/grpcpp.h"
#include "server/core/service.h"

namespace fitmatrix {

class UnaryReactor : public grpc::ServerUnaryReactor {
 public:
  UnaryReactor(Service& service, const Caller& caller,
               grpc::CallbackServerContext* context, grpc::ByteBuffer* out);
  ~UnaryReactor() override;

  MemoryLease& memory() { return memory_; }

  // As ParseRequest().
  absl::Status Read(const grpc::ByteBuffer& in, int64_t max_bytes,
                    google::protobuf::Message* request);

  // Either ends the call, after which the reactor may be gone at any time.
  void Refuse(const absl::Status& error);
  void Answer(const google::protobuf::Message& response,
              const std::string& catalog_version);

  // The same for a response that names its own catalog.
  template <typename Response>
  void Answer(const absl::StatusOr<Response>& response) {
    if (!response.ok()) return Refuse(response.status());
    Answer(*response, response->catalog_version());
  }

 private:
  struct Patience;

  void OnDone() override { delete this; }

  const Limits& limits_;
  grpc::CallbackServerContext& context_;
  grpc::ByteBuffer& out_;
  MemoryLease memory_;
  int64_t request_bytes_ = 0;  // Of that.
  std::shared_ptr<Patience> patience_;
  std::optional<grpc::Alarm> alarm_;  // Destroying it cancels it.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_GRPC_UNARY_REACTOR_H_
