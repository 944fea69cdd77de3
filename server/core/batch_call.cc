#include "server/core/batch_call.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_format.h"
#include "engine/sweep/footprint.h"
#include "server/core/metrics.h"
#include "server/core/service.h"

namespace fitmatrix {

BatchCall::BatchCall(Service* service, Caller caller, StreamSink* sink)
    : StreamCall(service, Method::kEvaluateBatch, std::move(caller),
                 "send the requests that have no result again", sink) {}

void BatchCall::Start(Request request) {
  // Each thread prepares one request's entries at a time.
  int64_t total_bytes = 0;
  int64_t most_bytes = 0;
  for (const v1::EvaluateRequest& each : request.requests()) {
    const int64_t bytes = EntryBytes(each);
    total_bytes += bytes;
    most_bytes = std::max(most_bytes, bytes);
  }
  entry_bytes_ = std::min(total_bytes, most_bytes * service().thread_count());
  stream_.emplace(engine(), std::move(request));
  Begin();
}

absl::Status BatchCall::Open() {
  const int64_t limit = service().limits().max_batch_requests;
  if (stream_->request_count() <= limit) return Reserve(entry_bytes_);
  return absl::InvalidArgumentError(
      absl::StrFormat("requests: %d are past the limit max_batch_requests of "
                      "%d; split the batch",
                      stream_->request_count(), limit));
}

const BatchCall::Response& BatchCall::TakeBuilt() {
  const int64_t failed = std::ranges::count_if(
      message_.results(),
      [](const auto& result) { return result.error_code() != 0; });
  result_count_ += message_.results_size();
  failure_count_ += failed;
  metrics().CountBatchResults(message_.results_size() - failed, failed);
  taken_.Swap(&message_);
  return taken_;
}

void BatchCall::Close(LogLine& line) {
  line.Add("catalog_version", engine()->catalog().version())
      .Add("requests", stream_->request_count())
      .Add("results", result_count_)
      .Add("failed", failure_count_);
}

}  // namespace fitmatrix
