// One EvaluateBatch call, for any transport. Each of its messages queues as a
// small sweep, so a long batch takes turns with other calls.

#ifndef FITMATRIX_SERVER_CORE_BATCH_CALL_H_
#define FITMATRIX_SERVER_CORE_BATCH_CALL_H_

#include <cstdint>
#include <optional>

#include "engine/batch.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/core/stream_call.h"

namespace fitmatrix {

class BatchCall final : public StreamCall {
 public:
  using Request = v1::EvaluateBatchRequest;
  using Response = v1::EvaluateBatchResponse;

  BatchCall(Service* service, Caller caller, StreamSink* sink);

  // As StreamCall::Begin().
  void Start(Request request);

 private:
  absl::Status Open() override;
  bool done() const override { return stream_->done(); }
  bool needs_sweep() const override { return !done(); }
  bool has_short_sweeps() const override { return true; }
  int64_t weighted_cell_count() const override { return 0; }
  absl::Status BuildNext(absl::FunctionRef<bool()> cancelled) override {
    return stream_->Next(cancelled, &message_);
  }
  const Response& TakeBuilt() override;
  void Close(LogLine& line) override;

  std::optional<BatchStream> stream_;
  Response message_;
  Response taken_;  // Written while the next is built.
  int64_t entry_bytes_ = 0;
  int64_t result_count_ = 0;
  int64_t failure_count_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_BATCH_CALL_H_
