#include "engine/batch.h"

#include <cstddef>
#include <memory>
#include <utility>

#include "engine/sweep/engine_version.h"
#include "engine/sweep/parallel_fill.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {

BatchStream::BatchStream(std::shared_ptr<const Engine> engine,
                         v1::EvaluateBatchRequest batch)
    : engine_(std::move(engine)), batch_(std::move(batch)) {}

int BatchStream::NextCount() const {
  // A millisecond or two: other calls soon get their turn, and the results stay
  // in the processor's cache until they are written.
  constexpr int kWeightPerThread = 96;
  int end = answered_count_;
  for (int left = kWeightPerThread * ParallelThreadCount();
       left > 0 && end < request_count(); ++end) {
    left -= WeightInBatch(batch_.requests(end));
  }
  return end - answered_count_;
}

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
  FillInParallel(NextCount(), message->mutable_results(), answer);
  if (cancelled()) return absl::CancelledError("cancelled");
  answered_count_ += message->results_size();
  done_ = answered_count_ == request_count();
  message->set_catalog_version(engine_->catalog().version());
  message->set_engine_version(EngineVersion());
  return absl::OkStatus();
}

}  // namespace fitmatrix
