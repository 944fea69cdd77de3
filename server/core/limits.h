// Every limit of the server. Each is a flag of the same name, and a refusal
// names the limit that caused it.

#ifndef FITMATRIX_SERVER_CORE_LIMITS_H_
#define FITMATRIX_SERVER_CORE_LIMITS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "engine/sweep/stream.h"

namespace fitmatrix {

// DescribeLimits() says what each one bounds.
struct Limits : MatrixLimits {
  // A parsed request takes many times its size on the wire.
  int64_t max_request_bytes = int64_t{4} << 20;
  // A GGUF header holds the vocabulary, so real ones reach many megabytes.
  int64_t max_message_bytes = int64_t{64} << 20;
  // Each holds its ranked keys and two batches of rows.
  int64_t max_open_streams = 256;
  // A longer queue absorbs bursts, but the last in it waits longer.
  int64_t max_queued_sweeps = 256;
  // A client that has stopped reading holds its memory for this long.
  int64_t max_stream_seconds = 600;
  // A batch is held whole, at about 500 bytes a request, until it is answered.
  int64_t max_batch_requests = 20'000;
  // An HTTP answer is held whole in memory.
  int64_t max_http_rows = 6'000;
};

struct LimitDescription {
  const char* name;  // Of the field and of its flag.
  const char* help;
  int64_t Limits::* field;
};

// One entry for each field of Limits, for binding flags.
absl::Span<const LimitDescription> DescribeLimits();

// Returns INVALID_ARGUMENT, naming the flag, if a limit is out of range.
absl::Status ValidateLimits(const Limits& limits);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_LIMITS_H_
