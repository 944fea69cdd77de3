// One EvaluateMatrix call, for any transport.

#ifndef FITMATRIX_SERVER_CORE_MATRIX_CALL_H_
#define FITMATRIX_SERVER_CORE_MATRIX_CALL_H_

#include <cstdint>
#include <memory>

#include "engine/sweep/stream.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/core/stream_call.h"

namespace fitmatrix {

class MatrixCall final : public StreamCall {
 public:
  using Request = v1::EvaluateMatrixRequest;
  using Response = v1::EvaluateMatrixResponse;

  MatrixCall(Service* service, Caller caller, StreamSink* sink);

  // As StreamCall::Begin().
  void Start(Request request);

  int message_expansion() const override {
    return has_columns_ ? 1 : StreamCall::message_expansion();
  }

 private:
  absl::Status Open() override;
  bool done() const override { return stream_->done(); }
  bool needs_sweep() const override { return stream_->needs_sweep(); }
  int64_t weighted_cell_count() const override {
    return stream_->weighted_cell_count();
  }
  absl::Status BuildNext(absl::FunctionRef<bool()> cancelled) override;
  const Response& TakeBuilt() override;
  void Close(LogLine& line) override;

  Request request_;  // Until the stream is open.
  std::unique_ptr<MatrixStream> stream_;
  Response message_;
  Response taken_;  // Written while the next is built.
  bool has_columns_ = false;
  bool has_counted_cells_ = false;
  int64_t row_count_ = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_MATRIX_CALL_H_
