// Every limit of the server. Each is a flag of the same name, and a refusal
// names the limit that caused it.

#ifndef FITMATRIX_SERVER_CORE_LIMITS_H_
#define FITMATRIX_SERVER_CORE_LIMITS_H_

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "engine/sweep/stream.h"

namespace fitmatrix {

// Half of what the container, or else the computer, has. The rest is for the
// catalog, gRPC's buffers, running sweeps and the allocator's waste.
int64_t DefaultMemoryMib();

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
  // HTTP carries no deadline of the client's own.
  int64_t max_http_seconds = 30;
  // An idle one takes about 1 kB, and a file descriptor.
  int64_t max_http_connections = 4'096;
  // Each takes a file descriptor, and gRPC's state for it.
  int64_t max_connections = 16'384;
  // A shorter one spreads clients over new replicas sooner, for more
  // handshakes.
  int64_t max_connection_age_seconds = 300;
  // See MemoryBudget.
  int64_t max_memory_mib = DefaultMemoryMib();
  int64_t max_large_calls_mib = 512;

  // How much more than its size on the wire a request may take once parsed.
  int64_t max_parse_growth_bytes() const {
    return 12 * std::max<int64_t>(max_request_bytes, 4 << 20);
  }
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
