#include "server/grpc/unary_reactor.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/grpc/wire.h"

namespace fitmatrix {
namespace {

// For a client to take its answer.
constexpr int64_t kAnswerSeconds = 60;
// A smaller answer is not worth an alarm, which costs as much as working it
// out. It is freed with its connection.
constexpr int64_t kLeastTimedAnswerBytes = 8 << 10;

}  // namespace

// Cancels the call of a client that has stopped reading. The alarm may go off
// just as the call ends, so it shares in owning this.
struct UnaryReactor::Patience {
  explicit Patience(grpc::CallbackServerContext* call) : context(call) {}

  absl::Mutex mutex;
  grpc::CallbackServerContext* context ABSL_GUARDED_BY(mutex);
};

UnaryReactor::UnaryReactor(Service& service, const Caller& caller,
                           grpc::CallbackServerContext* context,
                           grpc::ByteBuffer* out)
    : limits_(service.limits()),
      context_(*context),
      out_(*out),
      memory_(&service.memory(), caller.account) {}

UnaryReactor::~UnaryReactor() {
  if (patience_ == nullptr) return;
  const absl::MutexLock lock(&patience_->mutex);
  patience_->context = nullptr;
}

absl::Status UnaryReactor::Read(const grpc::ByteBuffer& in, int64_t max_bytes,
                                google::protobuf::Message* request) {
  absl::Status status = ParseRequest(in, max_bytes, limits_, memory_, request);
  request_bytes_ = memory_.bytes();
  return status;
}

void UnaryReactor::Refuse(const absl::Status& error) {
  Finish(ToGrpcStatus(error));
}

void UnaryReactor::Answer(const google::protobuf::Message& response,
                          const std::string& catalog_version) {
  const absl::Status serialized = SerializeMessage(response, &out_);
  if (!serialized.ok()) return Refuse(serialized);
  AddVersionMetadata(catalog_version, context_);
  const auto bytes = static_cast<int64_t>(out_.Length());
  memory_.Settle(request_bytes_ + bytes);
  if (bytes >= kLeastTimedAnswerBytes) {
    patience_ = std::make_shared<Patience>(&context_);
    alarm_.emplace().Set(std::chrono::system_clock::now() +
                             std::chrono::seconds(std::min(
                                 kAnswerSeconds, limits_.max_stream_seconds)),
                         [patience = patience_](bool has_expired) {
                           const absl::MutexLock lock(&patience->mutex);
                           if (has_expired && patience->context != nullptr)
                             patience->context->TryCancel();
                         });
  }
  Finish(grpc::Status::OK);
}

}  // namespace fitmatrix
