#include "server/core/limits.h"

#include <cstdint>
#include <limits>

#include "absl/strings/str_cat.h"
#include "server/core/container.h"

namespace fitmatrix {

int64_t DefaultMemoryMib() {
  return (UsableMemoryBytes(OwnContainerLimits()) / 2) >> 20;
}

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
      {"max_memory_mib",
       "Memory that calls hold at once, by default half of the container's",
       &Limits::max_memory_mib},
      {"max_large_calls_mib", "Of that, what calls of 32 MiB or more hold",
       &Limits::max_large_calls_mib},
      {"max_http_seconds", "Time to compute an answer over HTTP",
       &Limits::max_http_seconds},
      {"max_http_connections", "HTTP connections open at once",
       &Limits::max_http_connections},
      {"max_connections", "Connections of any kind at which gRPC takes no more",
       &Limits::max_connections},
      {"max_connection_age_seconds",
       "Age at which a connection takes no new calls",
       &Limits::max_connection_age_seconds},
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
