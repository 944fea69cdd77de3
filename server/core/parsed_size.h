// What a request will take in memory, found from its bytes before they are
// parsed. An empty entry is 2 bytes on the wire and hundreds in memory, so a
// limit on a request's size alone bounds little.

#ifndef FITMATRIX_SERVER_CORE_PARSED_SIZE_H_
#define FITMATRIX_SERVER_CORE_PARSED_SIZE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream.h"

namespace fitmatrix {

// Returns about how many bytes `wire` takes once parsed as a `type`, erring
// high. If that is more than `max_growth_bytes` beyond its own size, the error
// is INVALID_ARGUMENT, and names the field. Malformed bytes are for the parser
// to refuse, and count as far as it would read.
absl::StatusOr<int64_t> ParsedSize(
    const google::protobuf::Descriptor& type,
    google::protobuf::io::ZeroCopyInputStream& wire, int64_t max_growth_bytes);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_PARSED_SIZE_H_
