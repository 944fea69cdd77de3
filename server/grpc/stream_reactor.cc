#include "server/grpc/stream_reactor.h"

#include <atomic>
#include <chrono>
#include <utility>

#include "grpcpp/alarm.h"
#include "server/core/batch_call.h"
#include "server/core/matrix_call.h"
#include "server/grpc/wire.h"

namespace fitmatrix {
namespace {

// The time that a client which still reads gets to take the last message, and
// so to learn why its stream ended.
constexpr std::chrono::seconds kStalledWriteGrace(2);

template <typename Call>
class StreamReactor final : public grpc::ServerWriteReactor<grpc::ByteBuffer>,
                            private StreamSink {
 public:
  StreamReactor(Service* service, grpc::CallbackServerContext* context)
      : service_(*service),
        context_(*context),
        call_(service, CallerOf(*context), this) {}

  void Start(const grpc::ByteBuffer& bytes) {
    typename Call::Request request;
    const absl::Status parsed =
        ParseRequest(bytes, service_.limits().max_request_bytes, &request);
    if (!parsed.ok()) {
      service_.Record(call_.method(), CallerOf(context_), parsed);
      return ServerWriteReactor::Finish(ToGrpcStatus(parsed));
    }
    // Only cancelling frees a write to a client that has stopped reading.
    const auto lifetime =
        call_.expiry() - CallClock::now() + kStalledWriteGrace;
    alarm_.Set(std::chrono::system_clock::now() + lifetime,
               [this](bool has_expired) {
                 if (has_expired) context_.TryCancel();
                 FinishIfLast();
               });
    call_.Start(std::move(request));
  }

 private:
  void Write(const google::protobuf::Message& message) override {
    if (!std::exchange(has_written_, true))
      AddVersionMetadata(call_.engine()->catalog().version(), context_);
    absl::Status serialized = SerializeMessage(message, &bytes_);
    if (!serialized.ok()) return call_.OnWritten(std::move(serialized));
    StartWrite(&bytes_);
  }

  void Finish(absl::Status status) override {
    status_ = ToGrpcStatus(status);
    alarm_.Cancel();
    FinishIfLast();
  }

  // Finishing leads to deletion, so it waits for both the call and the alarm.
  void FinishIfLast() {
    if (--user_count_ == 0) ServerWriteReactor::Finish(status_);
  }

  void OnWriteDone(bool ok) override {
    call_.OnWritten(ok ? absl::OkStatus() : absl::CancelledError());
  }
  void OnCancel() override { call_.Cancel(); }
  void OnDone() override { delete this; }

  Service& service_;
  grpc::CallbackServerContext& context_;
  Call call_;
  bool has_written_ = false;
  grpc::ByteBuffer bytes_;
  grpc::Alarm alarm_;
  grpc::Status status_;
  std::atomic<int> user_count_ = 2;
};

}  // namespace

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartMatrixReactor(
    Service* service, grpc::CallbackServerContext* context,
    const grpc::ByteBuffer& request) {
  auto* reactor = new StreamReactor<MatrixCall>(service, context);
  reactor->Start(request);
  return reactor;
}

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartBatchReactor(
    Service* service, grpc::CallbackServerContext* context,
    const grpc::ByteBuffer& request) {
  auto* reactor = new StreamReactor<BatchCall>(service, context);
  reactor->Start(request);
  return reactor;
}

}  // namespace fitmatrix
