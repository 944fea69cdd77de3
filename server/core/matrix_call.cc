#include "server/core/matrix_call.h"

#include <utility>

#include "catalog/base/status.h"
#include "engine/sweep/columns/column_values.h"
#include "engine/sweep/footprint.h"
#include "server/core/metrics.h"
#include "server/core/service.h"

namespace fitmatrix {

MatrixCall::MatrixCall(Service* service, Caller caller, StreamSink* sink)
    : StreamCall(service, Method::kEvaluateMatrix, std::move(caller),
                 "send the request again with the last resume_token", sink) {}

void MatrixCall::Start(Request request) {
  request_ = std::move(request);
  has_columns_ = !request_.columns().empty();
  Begin();
}

absl::Status MatrixCall::Open() {
  RETURN_IF_ERROR(Reserve(EntryBytes(engine()->catalog(), request_,
                                     service().limits().max_axis_names)));
  ASSIGN_OR_RETURN(stream_, engine()->OpenMatrix(std::exchange(request_, {}),
                                                 service().limits()));
  return Reserve(stream_->sweep_bytes());
}

absl::Status MatrixCall::BuildNext(absl::FunctionRef<bool()> cancelled) {
  RETURN_IF_ERROR(stream_->Next(cancelled, &message_));
  if (!std::exchange(has_counted_cells_, true))
    metrics().CountCells(stream_->cell_count());
  return absl::OkStatus();
}

const MatrixCall::Response& MatrixCall::TakeBuilt() {
  row_count_ += RowCountOf(message_);
  metrics().CountRows(RowCountOf(message_));
  taken_.Swap(&message_);
  return taken_;
}

void MatrixCall::Close(LogLine& line) {
  if (stream_ == nullptr) return;
  line.Add("catalog_version", engine()->catalog().version())
      .Add("cells", stream_->cell_count())
      .Add("rows", row_count_);
  stream_.reset();
}

}  // namespace fitmatrix
