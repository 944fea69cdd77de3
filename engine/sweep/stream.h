// The rows of one matrix, pulled a message at a time. Nothing is computed until
// it is asked for, which is all that backpressure needs.
//
//   v1::EvaluateMatrixResponse message;  // Reusing one saves allocations.
//   while (!stream->done()) {
//     RETURN_IF_ERROR(stream->Next([] { return false; }, &message));
//     Send(message);
//   }

#ifndef FITMATRIX_ENGINE_SWEEP_STREAM_H_
#define FITMATRIX_ENGINE_SWEEP_STREAM_H_

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

class Estimator;

// A request past one of these is refused before any work, with the limit's
// name.
struct MatrixLimits {
  // Names and custom entries on one axis. See footprint.h for their memory.
  int64_t max_axis_names = 10'000;
  // The size of the grid. A cell under
  // traffic or a stated memory_utilization counts as kScalarCellWeight.
  int64_t max_cells = 3'000'000'000;
  // What SweepCost() makes of it, which is far more where machines are few.
  int64_t max_sweep_cost = 10'000'000'000;
  // Rows in rank order, judged by the most that the request could yield. Every
  // half million cost another sweep. RANK_BY_NONE is exempt.
  int64_t max_ranked_rows = 60'000'000;
  // Likewise, rows that carry recommendations.
  int64_t max_recommended_rows = 30'000;
};

// Not thread-safe, but it may move between threads from call to call.
class MatrixStream {
 public:
  // See Engine::OpenMatrix().
  static absl::StatusOr<std::unique_ptr<MatrixStream>> Open(
      std::shared_ptr<const Estimator> estimator,
      const v1::EvaluateMatrixRequest& request, const MatrixLimits& limits);

  virtual ~MatrixStream() = default;

  // The size of the grid.
  virtual int64_t cell_count() const = 0;

  // The plain cells that would take as long to sweep; see SweepCost().
  virtual int64_t weighted_cell_count() const = 0;

  // The most memory that Next() will add to what the open stream holds, but for
  // its messages; see footprint.h.
  virtual int64_t sweep_bytes() const = 0;

  // Whether the message with the summary has been produced.
  virtual bool done() const = 0;

  // Whether the next call to Next() sweeps the grid, which takes time in
  // proportion to weighted_cell_count(), or only builds a batch of rows.
  virtual bool needs_sweep() const = 0;

  // Overwrites `message` with the next batch, which is well under 4 MiB, and
  // has no rows while a large offset is being passed. The work
  // runs in the caller's TBB arena. A sweep polls `cancelled` from its
  // threads many times a millisecond; once that is true the result is
  // CANCELLED.
  //
  // REQUIRES: !done(), and no earlier call has failed.
  virtual absl::Status Next(absl::FunctionRef<bool()> cancelled,
                            v1::EvaluateMatrixResponse* message) = 0;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_STREAM_H_
