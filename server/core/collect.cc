#include "server/core/collect.h"

#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "catalog/base/status.h"
#include "engine/batch.h"
#include "engine/sweep/columns/column_values.h"
#include "server/core/batch_call.h"
#include "server/core/matrix_call.h"

namespace fitmatrix {
namespace {

absl::Status TooManyHttpRows(int64_t max_rows) {
  return absl::InvalidArgumentError(
      absl::StrCat("max_http_rows: an answer over HTTP has at most ", max_rows,
                   " rows; set a limit within that, or stream over gRPC"));
}

absl::Status CheckHttpBatch(const v1::EvaluateBatchRequest& batch,
                            int64_t max_rows) {
  int64_t row_count = 0;
  for (const v1::EvaluateRequest& request : batch.requests())
    row_count += WeightInBatch(request);
  if (row_count <= max_rows) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("max_http_rows: a batch over HTTP has at most ", max_rows,
                   " requests, and one that is not for VIEW_BASIC counts as ",
                   kReportWeight, "; split it, or stream over gRPC"));
}

// Adds the next message of a stream to those before it.
void Gather(const v1::EvaluateMatrixResponse& message,
            v1::EvaluateMatrixResponse& whole) {
  const int column_count = whole.columns_size();
  whole.MergeFrom(message);
  for (int i = 0; i < column_count; ++i) {
    v1::Column& column = *whole.mutable_columns(i);
    column.mutable_values()->append(message.columns(i).values());
    column.mutable_dictionary()->MergeFrom(message.columns(i).dictionary());
  }
  while (whole.columns_size() > message.columns_size())
    whole.mutable_columns()->RemoveLast();
  whole.clear_resume_token();
}
void Gather(const v1::EvaluateBatchResponse& message,
            v1::EvaluateBatchResponse& whole) {
  whole.MergeFrom(message);
}

// Blocks for a whole stream, and returns it as one message.
template <typename Call>
class Collector : public StreamSink {
 public:
  using Response = typename Call::Response;

  Collector(Service* service, const Caller& caller)
      : call_(service, caller, this) {}

  absl::StatusOr<Response> Collect(typename Call::Request request) {
    call_.Start(std::move(request));
    finished_.WaitForNotification();
    RETURN_IF_ERROR(status_);
    return std::move(whole_);
  }

 protected:
  // An error ends the call.
  virtual absl::Status Check(const Response& /*so_far*/) const {
    return absl::OkStatus();
  }

 private:
  void Write(const google::protobuf::Message& message) override {
    Gather(static_cast<const Response&>(message), whole_);
    call_.OnWritten(Check(whole_));
  }

  void Finish(absl::Status status) override {
    status_ = std::move(status);
    finished_.Notify();
  }

  Call call_;
  Response whole_;
  absl::Status status_;
  absl::Notification finished_;
};

class MatrixCollector final : public Collector<MatrixCall> {
 public:
  MatrixCollector(Service* service, const Caller& caller)
      : Collector(service, caller),
        max_rows_(service->limits().max_http_rows) {}

 private:
  absl::Status Check(const Response& so_far) const override {
    return RowCountOf(so_far) > max_rows_ ? TooManyHttpRows(max_rows_)
                                          : absl::OkStatus();
  }

  const int64_t max_rows_;
};

}  // namespace

absl::StatusOr<v1::EvaluateMatrixResponse> CollectMatrix(
    Service& service, v1::EvaluateMatrixRequest request, const Caller& caller) {
  const int64_t max_rows = service.limits().max_http_rows;
  if (request.limit() > max_rows) {
    absl::Status refusal = TooManyHttpRows(max_rows);
    service.Record(Method::kEvaluateMatrix, caller, refusal);
    return refusal;
  }
  // One more row than may be sent shows whether "every row" is too many.
  if (request.limit() == 0) request.set_limit(max_rows + 1);
  return MatrixCollector(&service, caller).Collect(std::move(request));
}

absl::StatusOr<v1::EvaluateBatchResponse> CollectBatch(
    Service& service, v1::EvaluateBatchRequest request, const Caller& caller) {
  if (absl::Status refusal =
          CheckHttpBatch(request, service.limits().max_http_rows);
      !refusal.ok()) {
    service.Record(Method::kEvaluateBatch, caller, refusal);
    return refusal;
  }
  return Collector<BatchCall>(&service, caller).Collect(std::move(request));
}

}  // namespace fitmatrix
