#include "engine/batch.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "engine/sweep/engine_version.h"
#include "engine/sweep/parallel_fill.h"

namespace fitmatrix {
namespace {

// Few enough that the client reads one message while the next is worked out.
constexpr int kResultsPerMessage = 256;

}  // namespace

BatchStream::BatchStream(std::shared_ptr<const Engine> engine,
                         v1::EvaluateBatchRequest batch)
    : engine_(std::move(engine)), batch_(std::move(batch)) {}

absl::Status BatchStream::Next(absl::FunctionRef<bool()> cancelled,
                               v1::EvaluateBatchResponse* message) {
  const auto answer = [&](int i,
                          v1::EvaluateBatchResponse::Result* result) -> size_t {
    if (cancelled()) return kMostMessageBytes;  // Ends the message.
    result->set_index(answered_count_ + i);
    const absl::Status status = engine_->Evaluate(
        batch_.requests(result->index()), result->mutable_response());
    if (!status.ok()) result->clear_response();
    result->set_error_code(status.raw_code());
    result->set_error_message(status.message().data(), status.message().size());
    return result->ByteSizeLong();
  };
  FillInParallel(
      std::min(kResultsPerMessage, request_count() - answered_count_),
      message->mutable_results(), answer);
  if (cancelled()) return absl::CancelledError("cancelled");
  answered_count_ += message->results_size();
  done_ = answered_count_ == request_count();
  message->set_catalog_version(engine_->catalog().version());
  message->set_engine_version(EngineVersion());
  return absl::OkStatus();
}

}  // namespace fitmatrix
