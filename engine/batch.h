// The results of a batch of pairings, pulled a message at a time. Nothing is
// computed until it is asked for, which is all that backpressure needs.

#ifndef FITMATRIX_ENGINE_BATCH_H_
#define FITMATRIX_ENGINE_BATCH_H_

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/engine.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// About how many basic answers one with a report is worth, in time and in size.
inline constexpr int kReportWeight = 50;

inline int WeightInBatch(const v1::EvaluateRequest& request) {
  return request.view() == v1::VIEW_BASIC ? 1 : kReportWeight;
}

// Not thread-safe, but it may move between threads from call to call.
class BatchStream {
 public:
  BatchStream(std::shared_ptr<const Engine> engine,
              v1::EvaluateBatchRequest batch);

  int32_t request_count() const { return batch_.requests_size(); }

  // Whether every result has been produced. An empty batch has one message.
  bool done() const { return done_; }

  // Overwrites `message` with the next results, which come to well under 4 MiB
  // and take some tens of milliseconds at most. It runs in the caller's TBB
  // arena, and polls `cancelled` from its threads before each request; once
  // that is true the result is CANCELLED.
  //
  // REQUIRES: !done(), and no earlier call has failed.
  absl::Status Next(absl::FunctionRef<bool()> cancelled,
                    v1::EvaluateBatchResponse* message);

 private:
  // The most requests to answer in the next message.
  int NextCount() const;

  const std::shared_ptr<const Engine> engine_;
  const v1::EvaluateBatchRequest batch_;
  int32_t answered_count_ = 0;
  bool done_ = false;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_BATCH_H_
