#include "server/grpc/stream_reactor.h"

#include <atomic>
#include <chrono>
#include <cstdint>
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
  StreamReactor(Service* service, grpc::CallbackServerContext* context,
                const Caller& caller)
      : service_(*service),
        context_(*context),
        memory_(&service->memory(), caller.account),
        call_(service, caller, this) {}

  void Start(const grpc::ByteBuffer& bytes) {
    typename Call::Request request;
    const absl::Status parsed =
        ParseRequest(bytes, service_.limits().max_request_bytes,
                     service_.limits(), memory_, &request);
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
    absl::Status status = SerializeMessage(message, &bytes_);
    if (status.ok()) status = HoldMessages();
    if (!status.ok()) return call_.OnWritten(std::move(status));
    if (!std::exchange(has_written_, true))
      AddVersionMetadata(call_.engine()->catalog().version(), context_);
    StartWrite(&bytes_);
  }

  // The call keeps the room of its two largest messages, and this the bytes of
  // one.
  absl::Status HoldMessages() {
    const int64_t growth =
        static_cast<int64_t>(bytes_.Length()) - largest_message_bytes_;
    if (growth <= 0) return absl::OkStatus();
    largest_message_bytes_ += growth;
    return memory_.Add(growth * ((2 * call_.message_expansion()) + 1));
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
  MemoryLease memory_;  // For the request and the messages.
  int64_t largest_message_bytes_ = 0;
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
  auto* reactor =
      new StreamReactor<MatrixCall>(service, context, CallerOf(*context));
  reactor->Start(request);
  return reactor;
}

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartBatchReactor(
    Service* service, grpc::CallbackServerContext* context,
    const grpc::ByteBuffer& request) {
  auto* reactor =
      new StreamReactor<BatchCall>(service, context, CallerOf(*context));
  reactor->Start(request);
  return reactor;
}

}  // namespace fitmatrix
