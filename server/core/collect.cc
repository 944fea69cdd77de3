#include "server/core/collect.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "engine/batch.h"
#include "engine/sweep/columns/column_values.h"
#include "server/core/batch_call.h"
#include "server/core/matrix_call.h"
#include "server/core/memory_budget.h"
#include "server/core/plan_call.h"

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

absl::Status CheckGathered(const v1::EvaluateMatrixResponse& whole,
                           int64_t max_rows) {
  return RowCountOf(whole) > max_rows ? TooManyHttpRows(max_rows)
                                      : absl::OkStatus();
}
// A batch's size was known from its request.
absl::Status CheckGathered(const v1::EvaluateBatchResponse& /*whole*/,
                           int64_t /*max_rows*/) {
  return absl::OkStatus();
}

// Gathers a whole stream into one message, and then deletes itself.
template <typename Call>
class Collector final : public StreamSink {
 public:
  using Response = typename Call::Response;

  static void Start(Service& service, typename Call::Request request,
                    const Caller& caller, Collected<Response> done) {
    (new Collector(service, caller, std::move(done)))
        ->call_.Start(std::move(request));
  }

 private:
  Collector(Service& service, const Caller& caller, Collected<Response> done)
      : max_rows_(service.limits().max_http_rows),
        done_(std::move(done)),
        memory_(&service.memory(), caller.account),
        call_(&service, caller, this) {}

  void Write(const google::protobuf::Message& message) override {
    // JSON names every field, and its buffer grows by doubling.
    constexpr int kJsonExpansion = 8;
    absl::Status status =
        memory_.Add(static_cast<int64_t>(message.ByteSizeLong()) *
                    (call_.message_expansion() + kJsonExpansion));
    if (status.ok()) {
      Gather(static_cast<const Response&>(message), *whole_);
      status = CheckGathered(*whole_, max_rows_);
    }
    call_.OnWritten(std::move(status));
  }

  void Finish(absl::Status status) override {
    if (!status.ok()) whole_ = std::move(status);
    done_(whole_);
    delete this;
  }

  const int64_t max_rows_;
  const Collected<Response> done_;
  MemoryLease memory_;
  Call call_;
  absl::StatusOr<Response> whole_ = Response();
};

}  // namespace

void CollectMatrix(Service& service, v1::EvaluateMatrixRequest request,
                   const Caller& caller,
                   Collected<v1::EvaluateMatrixResponse> done) {
  const int64_t max_rows = service.limits().max_http_rows;
  if (request.limit() > max_rows) {
    const absl::Status refusal = TooManyHttpRows(max_rows);
    service.Record(Method::kEvaluateMatrix, caller, refusal);
    return done(refusal);
  }
  // One more row than may be sent shows whether "every row" is too many.
  if (request.limit() == 0) request.set_limit(max_rows + 1);
  Collector<MatrixCall>::Start(service, std::move(request), caller,
                               std::move(done));
}

void CollectBatch(Service& service, v1::EvaluateBatchRequest request,
                  const Caller& caller,
                  Collected<v1::EvaluateBatchResponse> done) {
  if (const absl::Status refusal =
          CheckHttpBatch(request, service.limits().max_http_rows);
      !refusal.ok()) {
    service.Record(Method::kEvaluateBatch, caller, refusal);
    return done(refusal);
  }
  Collector<BatchCall>::Start(service, std::move(request), caller,
                              std::move(done));
}

void CollectPlan(Service& service, v1::PlanServingRequest request,
                 const Caller& caller,
                 Collected<v1::PlanServingResponse> done) {
  // The callback keeps the call alive, and the call lets go of it as it ends.
  const auto call = std::make_shared<PlanCall>(&service, caller);
  call->Start(
      std::move(request),
      [call, done = std::move(done)](const auto& response) { done(response); });
}

}  // namespace fitmatrix
