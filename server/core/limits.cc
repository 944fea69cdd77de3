#include "server/core/limits.h"

#include <cstdint>
#include <limits>

#include "absl/strings/str_cat.h"

namespace fitmatrix {

absl::Span<const LimitDescription> DescribeLimits() {
  static constexpr LimitDescription kLimits[] = {
      {"max_request_bytes", "Size of any request but DescribeModel's",
       &Limits::max_request_bytes},
      {"max_message_bytes", "Size of any gRPC request, such as a GGUF header",
       &Limits::max_message_bytes},
      {"max_axis_names", "Names and custom entries on one axis of a matrix",
       &Limits::max_axis_names},
      {"max_cells", "Cells in a grid", &Limits::max_cells},
      {"max_sweep_cost", "Work of one sweep, in cells of a wide grid",
       &Limits::max_sweep_cost},
      {"max_ranked_rows", "Rows of a ranked matrix", &Limits::max_ranked_rows},
      {"max_recommended_rows", "Rows of a matrix with recommendations",
       &Limits::max_recommended_rows},
      {"max_batch_requests", "Requests in one batch",
       &Limits::max_batch_requests},
      {"max_http_rows", "Rows of a matrix, or results of a batch, over HTTP",
       &Limits::max_http_rows},
      {"max_open_streams", "Matrices, batches and plans in progress at once",
       &Limits::max_open_streams},
      {"max_queued_sweeps", "Sweeps of a like size waiting for a thread",
       &Limits::max_queued_sweeps},
      {"max_stream_seconds", "Lifetime of one stream",
       &Limits::max_stream_seconds},
  };
  return kLimits;
}

absl::Status ValidateLimits(const Limits& limits) {
  for (const LimitDescription& limit : DescribeLimits()) {
    // The engine counts in 64 bits. gRPC and the clocks take less.
    const bool is_wide = limit.field == &Limits::max_cells ||
                         limit.field == &Limits::max_sweep_cost ||
                         limit.field == &Limits::max_ranked_rows;
    const int64_t most = is_wide ? std::numeric_limits<int64_t>::max()
                                 : std::numeric_limits<int32_t>::max();
    const int64_t value = limits.*limit.field;
    if (value < 1 || value > most) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--", limit.name, " must be from 1 to ", most, ", not ", value));
    }
  }
  return absl::OkStatus();
}

}  // namespace fitmatrix
